#include "blemish/classify/cell_picker.hpp"

#include "blemish/region/algebra.hpp"
#include "classify/pools.hpp"
#include "learn/blocks.hpp"

namespace blemish {
namespace {

constexpr int least_picked = 128;
constexpr int most_picked = 2048;

classify::JoinedCells cells_in(const classify::Sight& sight, const Backbone& backbone) {
  return classify::join_stages(sight, backbone, classify::Grid::coarse);
}

/// Up to 224x224 pixels of the part, around a random one.
Region random_piece(const Region& part, int seed) {
  cv::RNG random{0x9E3779B97F4A7C15U * (seed + 1)};
  const Run& run = part.runs()[random(part.runs().size())];
  const cv::Rect box = part.box();
  const cv::Size size{std::min(box.width, 224), std::min(box.height, 224)};
  const int x = random.uniform(run.begin, run.end) - size.width / 2;
  return part & cv::Rect{{std::clamp(x, box.x, box.br().x - size.width),
                          std::clamp(run.y - size.height / 2, box.y, box.br().y - size.height)},
                         size};
}

cv::Mat1f times_each_row(const cv::Mat1f& rows, const cv::Mat1f& gains) {
  validate_features(rows, gains.cols);
  return rows.mul(cv::repeat(gains, rows.rows, 1));
}

/// The indices of the `count` longest rows.
std::vector<int> longest_rows(const cv::Mat1f& rows, int count) {
  std::vector<float> lengths(rows.rows);
  for (int row = 0; row < rows.rows; ++row) lengths[row] = cv::norm(rows.row(row));
  return learn::highest_of(lengths, count);
}

}  // namespace

CellPicker CellPicker::fit(const Backbone& backbone, const Frames& frames,
                           const Progress& progress) {
  require(frames.count > 0, "there are no frames to learn from");
  const int count = std::min(frames.count, 48);
  const Frames pieces{count, [&](int index) {
                        Frame frame =
                            frames.load(static_cast<int>(1.0 * index * frames.count / count));
                        frame.part.region = random_piece(frame.part.region, index);
                        return frame;
                      }};
  const cv::Mat1f rows = pieces.rows(progress, [&](const Frame& frame, const Progress& inner) {
    cv::Mat1f own;
    classify::scan(backbone, frame, frame.part.region, inner, [&](const classify::Sight& sight) {
      own.push_back(cells_in(sight, backbone).rows);
    });
    return own;
  });

  // A channel that is nearly silent must not be raised to the level of the others.
  const cv::Mat1f centred = learn::centred(rows, learn::column_means(rows));
  cv::Mat1f deviations;
  cv::sqrt(learn::column_means(centred.mul(centred)), deviations);
  CellPicker fitted;
  fitted.gains_ = 1 / (deviations + 0.1 * cv::mean(deviations)[0] + 1e-12);
  fitted.components_ =
      Pca::fit(times_each_row(rows, fitted.gains_), {.components = 128, .whiten = true});
  fitted.most_cells_ = std::clamp((1 << 19) / frames.count, least_picked, most_picked);
  return fitted;
}

PickedCells CellPicker::pick(const Backbone& backbone, const Frame& frame, const Region& region,
                             const Progress& progress) const {
  const int side = cell_px(backbone);
  const double cells = static_cast<double>(region.area_px()) / (side * side);
  const double share =
      std::min(std::clamp<double>(cells / 8, least_picked, most_cells_) / cells, 1.0);
  classify::Pools pools{backbone, region};
  Cells picked;
  classify::scan(backbone, frame, region, progress, [&](const classify::Sight& sight) {
    pools.add(sight);
    const classify::JoinedCells joined = cells_in(sight, backbone);
    const cv::Mat1f rows = components_.project(times_each_row(joined.rows, gains_));
    const std::vector<int> kept = longest_rows(rows, cvCeil(share * rows.rows));
    picked.rows.push_back(pick_rows(rows, kept));
    for (const int row : kept) {
      const cv::Point offset = joined.centres[row] - region.box().tl();
      picked.places.emplace_back(offset.x / side, offset.y / side);
    }
  });
  return {{picked.rows.clone(), std::move(picked.places)}, pools.means()};
}

int CellPicker::cell_px(const Backbone& backbone) {
  return classify::cell_px(backbone, classify::Grid::coarse);
}

void CellPicker::save(Arrays& arrays, const std::string& name) const {
  components_.save(arrays, name + ".components");
  arrays[name + ".gains"] = gains_;
  arrays[name + ".most_cells"] = cv::Mat1f(1, 1, static_cast<float>(most_cells_));
}

CellPicker CellPicker::load(const Arrays& arrays, const std::string& name) {
  CellPicker loaded;
  loaded.components_ = Pca::load(arrays, name + ".components");
  loaded.gains_ = load_array(arrays, name + ".gains", 1, loaded.components_.features());
  const float most = load_array(arrays, name + ".most_cells", 1, 1)(0);
  loaded.most_cells_ = cvRound(std::clamp<float>(most, least_picked, most_picked));
  return loaded;
}

}  // namespace blemish
