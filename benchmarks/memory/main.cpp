// Shows how the peak memory of the threshold chain follows the height of the image.

#include <fmt/format.h>
#include <sys/resource.h>

#include <opencv2/imgproc.hpp>

#include "blemish/segment/local_threshold.hpp"

namespace {

/// In the system's own unit, which is kilobytes on Linux.
long peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/// The peak only ever rises, so the heights do too, and the leaner chain has to go first.
template <class Chain>
void show_growth(const char* name, const cv::Mat& image, const Chain& chain) {
  chain(image.rowRange(0, 64));
  const long before = peak_memory();
  for (const int rows : {1024, 8192, image.rows}) {
    chain(image.rowRange(0, rows));
    fmt::print("{:<8} 4096x{:<6} {:>8} kB more than for 64 rows\n", name, rows,
               peak_memory() - before);
  }
}

}  // namespace

int main() try {
  cv::setNumThreads(1);
  cv::Mat1b image(65536, 4096);
  cv::RNG{1}.fill(image, cv::RNG::UNIFORM, 150, 160);
  show_growth("Blemish", image,
              [](const cv::Mat& rows) { return blemish::emphasized_threshold(rows); });
  show_growth("OpenCV", image, [](const cv::Mat& rows) {
    cv::Mat work;
    cv::blur(rows, work, {7, 7});
    cv::addWeighted(rows, 1.3, work, -0.3, 0, work);
    cv::adaptiveThreshold(work, work, 255, cv::ADAPTIVE_THRESH_MEAN_C, cv::THRESH_BINARY_INV, 31,
                          12);
  });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
