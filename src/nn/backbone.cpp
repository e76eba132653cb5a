#include "blemish/nn/backbone.hpp"

#include <numeric>

#include "blemish/core/image.hpp"

namespace blemish {
namespace {

constexpr int largest_cell_px = 256;

int cells_over(int length, int cell) { return (length + cell - 1) / cell; }
int whole_cells(int length, int cell) { return cells_over(length, cell) * cell; }

std::vector<Stage> stages_of(const Model& model) {
  std::vector<Stage> stages;
  for (const auto& [name, shape] : model.outputs()) {
    const int width = model.facts().input.size.width;
    require(shape.size() == 3 && shape[2] <= width, "the network is no backbone: its output '",
            name, "' has shape ", to_string(shape),
            ", and a feature map has channels, rows and columns");
    stages.push_back({name, cvRound(1.0 * width / shape[2]), static_cast<int>(shape[0])});
  }
  return stages;
}

cv::Size grid_of(const Tensor& tensor, const Stage& stage) {
  require<Uninspectable>(tensor.shape.size() == 3 && tensor.shape[0] == stage.channels,
                         "the network's output '", stage.name, "' has changed its shape to ",
                         to_string(tensor.shape));
  return {static_cast<int>(tensor.shape[2]), static_cast<int>(tensor.shape[1])};
}

/// Turns some positions of a tensor of planes into rows.
FeatureMap rows_of(Tensor& tensor, const Stage& stage, const cv::Rect& positions) {
  const cv::Size grid = grid_of(tensor, stage);
  const cv::Mat1f planes(stage.channels, grid.area(), tensor.values.data());
  FeatureMap map{positions.size(), cv::Mat1f(positions.area(), stage.channels)};
  for (int y = 0; y < positions.height; ++y) {
    const int first = (positions.y + y) * grid.width + positions.x;
    cv::transpose(planes.colRange(first, first + positions.width),
                  map.rows.rowRange(y * positions.width, (y + 1) * positions.width));
  }
  return map;
}

/// What the network is shown along one axis for `length` pixels from `start`. It begins and ends a
/// whole number of cells from `start`, and may reach past the image's `side`.
cv::Range shown_range(int start, int length, int side, const Margins& margins, int cell) {
  const auto context = [&](int available) {
    return whole_cells(std::max(std::min(available, margins.margin_px), margins.mirror_px), cell);
  };
  const int end = start + whole_cells(length, cell);
  return {start - context(start), end + context(side - end)};
}

}  // namespace

Backbone::Backbone(Model model) : model_(std::move(model)), stages_(stages_of(model_)) {}

Backbone::Backbone(Model model, std::vector<Stage> stages)
    : model_(std::move(model)), stages_(std::move(stages)) {}

Backbone Backbone::load(const Arrays& arrays, const std::string& name, const Engines& engines) {
  Model model{ModelFile::load(arrays, name), engines};
  const cv::Mat1f table =
      load_array(arrays, name + ".stages", static_cast<int>(model.outputs().size()), 2);
  std::vector<Stage> stages;
  stages.reserve(table.rows);
  for (int row = 0; row < table.rows; ++row) {
    stages.push_back({model.outputs()[row].name, cvRound(table(row, 0)), cvRound(table(row, 1))});
  }
  require(cv::checkRange(table, true, nullptr, 1, 1 << 24) &&
              (engines.reads_only() || stages == stages_of(model)),
          "the array '", name, ".stages' does not fit the network");
  return {std::move(model), std::move(stages)};
}

void Backbone::save(Arrays& arrays, const std::string& name) const {
  model_.file().save(arrays, name);
  cv::Mat1f table(static_cast<int>(stages_.size()), 2);
  for (int row = 0; row < table.rows; ++row) {
    table(row, 0) = static_cast<float>(stages_[row].stride);
    table(row, 1) = static_cast<float>(stages_[row].channels);
  }
  arrays[name + ".stages"] = table;
}

int Backbone::cell_px() const {
  int cell = 1;
  for (const Stage& stage : stages_) cell = std::min(std::lcm(cell, stage.stride), 1 << 16);
  return cell;
}

std::vector<std::vector<FeatureMap>> Backbone::crop_maps(std::span<const cv::Mat> images,
                                                         std::optional<cv::Size> size) const {
  std::vector<std::vector<Tensor>> tensors = model_.run(images, size);
  std::vector<std::vector<FeatureMap>> all(images.size());
  parallel_for(static_cast<int>(images.size()), [&](int image) {
    for (std::size_t index = 0; index < stages_.size(); ++index) {
      Tensor tensor = std::move(tensors[image][index]);
      all[image].push_back(rows_of(tensor, stages_[index], {{}, grid_of(tensor, stages_[index])}));
    }
  });
  return all;
}

std::vector<FeatureMap> Backbone::maps(const cv::Mat& image, const cv::Rect& area,
                                       const Margins& margins) const {
  validate_image(image);
  require(!area.empty() && (area & bounds(image)) == area, "area ", area,
          " must lie within the image of ", image.size());
  require(std::min(margins.margin_px, margins.mirror_px) >= 0 &&
              std::max(margins.margin_px, margins.mirror_px) <= limits::window_side,
          "margin_px and mirror_px must be from 0 to ", limits::window_side, ", but are ",
          margins.margin_px, " and ", margins.mirror_px);
  require(cell_px() <= largest_cell_px, "the network's strides have no small common multiple, so ",
          "it serves for crops but not at full resolution");
  const cv::Range columns = shown_range(area.x, area.width, image.cols, margins, cell_px());
  const cv::Range lines = shown_range(area.y, area.height, image.rows, margins, cell_px());
  const cv::Rect shown{columns.start, lines.start, columns.size(), lines.size()};
  const cv::Rect real = shown & bounds(image);
  cv::Mat pixels = image(real);
  if (real != shown) {
    cv::copyMakeBorder(image(real), pixels, real.y - shown.y, shown.br().y - real.br().y,
                       real.x - shown.x, shown.br().x - real.br().x,
                       cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED);
  }

  std::vector<Tensor> tensors = std::move(model_.run({&pixels, 1}, shown.size()).front());
  std::vector<FeatureMap> found;
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    require(grid_of(tensors[index], stage) * stage.stride == shown.size(), "the network's map '",
            stage.name, "' loses its borders, so it serves for crops but not at full resolution");
    const cv::Size grid{cells_over(area.width, stage.stride),
                        cells_over(area.height, stage.stride)};
    found.push_back(
        rows_of(tensors[index], stage, {(area.tl() - shown.tl()) / stage.stride, grid}));
  }
  return found;
}

Tiling Backbone::tiling(const cv::Rect& area, int most_px) const {
  require(most_px > 0, "most_px must be positive, but is ", most_px);
  const auto side = [&](int length) {
    const int tiles = cells_over(std::max(length, 1), whole_cells(most_px, cell_px()));
    return whole_cells(cells_over(std::max(length, 1), tiles), cell_px());
  };
  return {area, {side(area.width), side(area.height)}};
}

void Backbone::for_each_tile(const cv::Mat& image, const Tiling& tiles, const Margins& margins,
                             const std::function<void(int, std::vector<FeatureMap>)>& use) const {
  parallel_for(tiles.count(), [&](int tile) { use(tile, maps(image, tiles[tile], margins)); });
}

}  // namespace blemish
