// Lets color.py call the colour differences and k-means through ctypes, on one thread, so that they
// run beside their peers in one process and on the same buffers.

#include "blemish/color/delta_e_map.hpp"
#include "blemish/learn/k_means_1d.hpp"

/// `formula` is 76, 94, 2000, or 0 for CMC(2:1). The map is copied to `out` unless that is null.
extern "C" void difference_map(int formula, float* reference, float* sample, int rows, int columns,
                               float* out) {
  cv::setNumThreads(1);
  const cv::Mat one(rows, columns, CV_32FC3, reference);
  const cv::Mat two(rows, columns, CV_32FC3, sample);
  cv::Mat1f map;
  if (formula == 76) map = blemish::delta_e_76(one, two);
  if (formula == 94) map = blemish::delta_e_94(one, two);
  if (formula == 2000) map = blemish::delta_e_2000(one, two);
  if (formula == 0) map = blemish::delta_e_cmc(one, two);
  if (out != nullptr) std::ranges::copy(map, out);
}

/// Calls another library's CIEDE2000 for each pair, without Python's cost for each call.
extern "C" void difference_loop(double (*formula)(const double*, const double*, double, double,
                                                  double),
                                const double* reference, const double* sample, int count,
                                double* out) {
  for (int index = 0; index < count; ++index) {
    out[index] = formula(reference + 3 * index, sample + 3 * index, 1, 1, 1);
  }
}

extern "C" double k_means_cost(const double* values, int count, int clusters) {
  return blemish::k_means_1d({values, values + count}, clusters).cost;
}
