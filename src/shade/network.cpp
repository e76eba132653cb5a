#include "blemish/shade/network.hpp"

#include <opencv2/imgproc.hpp>

#include "blemish/color/convert.hpp"
#include "blemish/region/algebra.hpp"

namespace blemish {
namespace {

using Aspect = std::optional<TileAspect> TileReading::*;

/// A pixel for each cell of the face.
Frame frame_of(const ColorCells& cells) {
  const cv::Rect box = cells.face.box();
  Frame frame{
      .pixels = from_lab(cells.lab(box)), .grey = {}, .part = {translate(cells.face, -box.tl())}};
  cv::cvtColor(frame.pixels, frame.grey, cv::COLOR_BGR2GRAY);
  return frame;
}

cv::Mat1f usual_embeddings(const FittedTileHead& fitted, const std::vector<std::string>& products,
                           Aspect aspect) {
  cv::Mat1f usual;
  for (const std::string& product : fitted.head.colors()) {
    cv::Mat1f rows;
    for (std::size_t master = 0; master < products.size(); ++master) {
      const std::optional<TileAspect>& seen = fitted.readings[master].*aspect;
      if (!seen) return {};
      if (products[master] == product) rows.push_back(seen->embedding);
    }
    cv::Mat1f row(1, rows.cols + 1);
    const cv::Mat1f mean = row.colRange(0, rows.cols);
    cv::reduce(rows, mean, 0, cv::REDUCE_AVG);
    row(rows.cols) = static_cast<float>(cv::norm(rows, cv::repeat(mean, rows.rows, 1)) /
                                        std::sqrt(rows.rows - 1));
    usual.push_back(row);
  }
  return usual;
}

double embedding_excess(const std::optional<TileAspect>& tile, const cv::Mat1f& usual,
                        int product) {
  constexpr double one_class_apart = 4;  // In delta E00.
  if (!tile) return 0;
  const int size = tile->embedding.cols;
  require<Uninspectable>(usual.cols == size + 1,
                         "the network's embeddings do not fit the masters'");
  const double distance = cv::norm(tile->embedding, usual.row(product).colRange(0, size));
  const double allowed = 3 * usual(product, size);
  return one_class_apart * std::sqrt(std::max(distance * distance - allowed * allowed, 0.0));
}

}  // namespace

ShadeNetwork ShadeNetwork::fit(const Backbone& backbone, const std::vector<std::string>& products,
                               const std::function<ColorCells(int)>& load,
                               const Progress& progress) {
  for (const std::string& product : products) {
    const auto masters = std::ranges::count(products, product);
    require(masters >= 2 && masters < std::ssize(products),
            "a network learns from at least 2 products with 2 masters each, but '", product,
            masters < 2 ? "' has 1 master" : "' is the only product");
  }
  TileLabels labels{.colors = products};
  std::ranges::transform(products, std::back_inserter(labels.textures), texture_class);
  const Frames frames{static_cast<int>(products.size()),
                      [&](int master) { return frame_of(load(master)); }};
  const FittedTileHead fitted = TileHead::fit(backbone, frames, labels, {}, progress);
  ShadeNetwork network{fitted.head};
  network.colors_ = usual_embeddings(fitted, products, &TileReading::color);
  network.textures_ = usual_embeddings(fitted, products, &TileReading::texture);
  return network;
}

TileReading ShadeNetwork::read(const ColorCells& cells) const {
  const Frame frame = frame_of(cells);
  return head_.read(frame, frame.part.region);
}

ShadeNetwork::Difference ShadeNetwork::compare(const TileReading& tile,
                                               const std::string& product) const {
  const auto row = static_cast<int>(std::ranges::find(products(), product) - products().begin());
  require(row < colors_.rows, "the network was not taught the product '", product, "'");
  return {embedding_excess(tile.color, colors_, row),
          embedding_excess(tile.texture, textures_, row)};
}

void ShadeNetwork::save(Arrays& arrays, const std::string& name) const {
  head_.save(arrays, name);
  arrays[name + ".usual_colors"] = colors_;
  if (!textures_.empty()) arrays[name + ".usual_textures"] = textures_;
}

ShadeNetwork ShadeNetwork::load(const Arrays& arrays, const std::string& name,
                                const Engines& engines) {
  ShadeNetwork network{TileHead::load(arrays, name, engines)};
  const auto products = static_cast<int>(network.products().size());
  network.colors_ = load_array(arrays, name + ".usual_colors", products);
  if (network.head_.textures().size() > 1) {
    network.textures_ = load_array(arrays, name + ".usual_textures", products);
  }
  return network;
}

}  // namespace blemish
