#include "blemish/learn/attention.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "blemish/core/image.hpp"
#include "blemish/core/tiles.hpp"
#include "learn/blocks.hpp"
#include "learn/layers.hpp"

namespace blemish {
namespace {

std::array<learn::LayerShape, 2> attention_layers(const AttentionShape& shape) {
  return {{{shape.features, shape.maps}, {shape.maps * shape.features, shape.classes}}};
}

/// One image on its way from cells to the input of the last layer, and back.
class Attended {
 public:
  Attended() = default;

  Attended(const cv::Mat1f& layer, const cv::Mat1f& cells, AttentionPooling pooling)
      : cells_(cells) {
    validate_features(cells, layer.rows - 1);
    require(!cells.empty(), "an image has no cells");
    maps_ = learn::rectified(layer, cells);
    if (pooling == AttentionPooling::max) {
      pool_maxima();
    } else {
      pooled_ = learn::product(learn::transposed(maps_), cells) / cells.rows;
    }
    unit_.create(1, static_cast<int>(pooled_.total()));
    std::transform(pooled_[0], pooled_[0] + unit_.cols, unit_[0],
                   [](float x) { return x * root_gain(x); });
    length_ = std::sqrt(unit_.dot(unit_) + 1e-12);
    unit_ /= length_;
  }

  [[nodiscard]] const cv::Mat1f& unit() const { return unit_; }

  /// From the errors of `unit`, those of the maps where they are not 0.
  [[nodiscard]] cv::Mat1f map_errors(const cv::Mat1f& unit_errors) const {
    cv::Mat1f errors = (unit_errors - unit_.dot(unit_errors) * unit_) / length_;
    std::transform(errors[0], errors[0] + errors.cols, pooled_[0], errors[0],
                   [](float error, float x) {
                     return error * root_gain(x) * (1 - x * x / (2 * (x * x + softening)));
                   });
    cv::Mat1f found = unpooled(errors);
    learn::silence(found, maps_);
    return found;
  }

  /// A column with each cell's share of the dot product of `unit` and `weights`.
  [[nodiscard]] cv::Mat1f shares(const cv::Mat1f& weights) const {
    cv::Mat1f scaled = weights / length_;
    std::transform(scaled[0], scaled[0] + scaled.cols, pooled_[0], scaled[0],
                   [](float weight, float x) { return weight * root_gain(x); });
    cv::Mat1f sums;
    cv::reduce(unpooled(scaled).mul(maps_), sums, 1, cv::REDUCE_SUM);
    return sums;
  }

 private:
  static constexpr float softening = 0.01F;

  [[nodiscard]] static float root_gain(float x) {
    return 1 / std::sqrt(std::sqrt(x * x + softening));
  }

  void pool_maxima() {
    pooled_ = cv::Mat1f(maps_.cols, cells_.cols, -INFINITY);
    winners_ = cv::Mat1i::zeros(pooled_.size());
    for (int cell = 0; cell < cells_.rows; ++cell) {
      for (int map = 0; map < maps_.cols; ++map) {
        for (int x = 0; x < cells_.cols; ++x) {
          const float value = maps_(cell, map) * cells_(cell, x);
          if (value <= pooled_(map, x)) continue;
          pooled_(map, x) = value;
          winners_(map, x) = cell;
        }
      }
    }
  }

  /// From a row with the errors of `pooled_`, those of the maps.
  [[nodiscard]] cv::Mat1f unpooled(const cv::Mat1f& row) const {
    const cv::Mat1f errors = row.reshape(1, pooled_.rows);
    if (winners_.empty()) return learn::product(learn::as_is(cells_), errors.t() / cells_.rows);
    cv::Mat1f found = cv::Mat1f::zeros(maps_.size());
    for (int map = 0; map < errors.rows; ++map) {
      for (int x = 0; x < errors.cols; ++x) {
        found(winners_(map, x), map) += errors(map, x) * cells_(winners_(map, x), x);
      }
    }
    return found;
  }

  cv::Mat1f cells_;
  cv::Mat1f maps_;
  cv::Mat1f pooled_;
  cv::Mat1i winners_;  ///< The cell that gave each maximum; empty for means.
  cv::Mat1f unit_;
  double length_ = 1;
};

/// Half the peak of a column of attention.
float half_peak(const Cells& image, const cv::Mat1f& attention) {
  require(attention.size() == cv::Size{1, image.rows.rows} &&
              std::ssize(image.places) == attention.rows && !attention.empty(),
          "each cell needs a place and an attention");
  return *std::max_element(attention.begin(), attention.end()) / 2;
}

template <class Keeps>
Cells cells_where(const Cells& image, const Keeps& keeps) {
  std::vector<int> kept;
  for (int cell = 0; cell < image.rows.rows; ++cell) {
    if (keeps(cell)) kept.push_back(cell);
  }
  return kept.empty() ? image : image.pick(kept);
}

/// The image as it is, or cropped or dropped under one of the maps of `layer`.
Cells random_view(const Cells& image, const cv::Mat1f& layer, const AttentionOptions& options,
                  cv::RNG& random) {
  const double chance = random.uniform(0.0, 1.0);
  if (chance >= options.crop_share + options.drop_share) return image;
  const cv::Mat1f attention = learn::rectified(layer.col(random(layer.cols)), image.rows);
  return (chance < options.crop_share ? attention_crop : attention_drop)(image, attention);
}

}  // namespace

Cells Cells::pick(const std::vector<int>& indices) const {
  Cells picked{pick_rows(rows, indices)};
  for (const int cell : indices) picked.places.push_back(places[cell]);
  return picked;
}

Cells attention_crop(const Cells& image, const cv::Mat1f& attention) {
  const float threshold = half_peak(image, attention);
  cv::Rect box;
  for (int cell = 0; cell < attention.rows; ++cell) {
    if (attention(cell) >= threshold) box |= grown({image.places[cell], cv::Size{1, 1}}, 1);
  }
  return cells_where(image, [&](int cell) { return box.contains(image.places[cell]); });
}

Cells attention_drop(const Cells& image, const cv::Mat1f& attention) {
  const float threshold = half_peak(image, attention);
  return cells_where(image, [&](int cell) { return attention(cell) < threshold; });
}

Objective attention_loss(std::span<const Cells> images, std::span<const int> classes,
                         const AttentionShape& shape) {
  require(!images.empty() && images.size() == classes.size() && std::ranges::min(classes) >= 0 &&
              std::ranges::max(classes) < shape.classes,
          "each image needs a class from 0 to ", shape.classes - 1);
  return [=](std::span<const double> x, std::span<double> gradient) {
    const learn::Layers layers = learn::unpack_layers(x, attention_layers(shape));
    const auto count = static_cast<int>(images.size());
    std::vector<Attended> attended(count);
    cv::Mat1f units(count, layers[1].rows - 1);
    parallel_for(count, [&](int image) {
      attended[image] = {layers[0], images[image].rows, shape.pooling};
      attended[image].unit().copyTo(units.row(image));
    });
    cv::Mat1f errors = learn::forward(layers[1], units);
    const double loss = learn::cross_entropy(errors, classes, std::vector(count, 1.0F / count));

    const cv::Mat1f unit_errors = learn::backward(layers[1], errors);
    learn::Layers shares(count);
    parallel_for(count, [&](int image) {
      shares[image] = learn::layer_errors(images[image].rows,
                                          attended[image].map_errors(unit_errors.row(image)));
    });
    for (const cv::Mat1f& share : std::span{shares}.subspan(1)) shares.front() += share;
    learn::pack_layers({shares.front(), learn::layer_errors(units, errors)}, gradient);
    return loss;
  };
}

Attention Attention::fit(std::span<const Cells> images, const std::vector<int>& classes,
                         const std::vector<int>& used, const AttentionOptions& options,
                         const Progress& progress) {
  require(!images.empty() && images.size() == classes.size(), "there are ", images.size(),
          " images, but ", classes.size(), " classes");
  require(options.maps > 0 && options.batch > 0, "maps and batch must be positive, but are ",
          options.maps, " and ", options.batch);
  const ClassDraws draws{classes, used};
  const AttentionShape shape{images.front().rows.cols, options.maps, std::ranges::max(classes) + 1,
                             options.pooling};
  const std::array layers = attention_layers(shape);
  cv::RNG random{options.seed};
  std::vector<double> start;
  learn::add_random_layer(layers[0], 0.3, random, start);
  learn::add_random_layer(layers[1], 0, random, start);

  const Objective batch_loss = [&](std::span<const double> x, std::span<double> gradient) {
    const cv::Mat1f first = learn::unpack_layers(x, layers).front();
    std::vector<Cells> views;
    std::vector<int> truths;
    while (std::ssize(views) < options.batch) {
      const int image = draws.next(random);
      views.push_back(random_view(images[image], first, options, random));
      truths.push_back(classes[image]);
    }
    return attention_loss(views, truths, shape)(x, gradient);
  };
  Attention fitted;
  fitted.layers_ = learn::unpack_layers(
      descend(batch_loss, std::move(start), options.descent, progress), layers);
  fitted.pooling_ = options.pooling;
  return fitted;
}

cv::Mat1f Attention::logits(const Cells& image) const {
  return learn::forward(layers_.at(1), Attended{layers_.at(0), image.rows, pooling_}.unit());
}

cv::Mat1f Attention::evidence(const Cells& image, const cv::Mat1f& lead) const {
  require(lead.size() == cv::Size{shape().classes, 1}, "lead must be a row of ", shape().classes);
  return Attended{layers_[0], image.rows, pooling_}.shares(learn::backward(layers_[1], lead));
}

AttentionShape Attention::shape() const {
  return {layers_.at(0).rows - 1, layers_[0].cols, layers_[1].cols, pooling_};
}

void Attention::save(Arrays& arrays, const std::string& name) const {
  arrays[name + ".maps"] = layers_.at(0);
  arrays[name + (pooling_ == AttentionPooling::max ? ".of_maxima" : ".of_means")] = layers_[1];
}

Attention Attention::load(const Arrays& arrays, const std::string& name) {
  const bool of_maxima = arrays.contains(name + ".of_maxima");
  const cv::Mat1f maps = load_array(arrays, name + ".maps");
  Attention loaded;
  loaded.layers_ = {maps, load_array(arrays, name + (of_maxima ? ".of_maxima" : ".of_means"),
                                     (maps.rows - 1) * maps.cols + 1)};
  loaded.pooling_ = of_maxima ? AttentionPooling::max : AttentionPooling::mean;
  return loaded;
}

}  // namespace blemish
