#include "blemish/shade/grader.hpp"

#include <map>
#include <set>

#include "blemish/region/algebra.hpp"
#include "shade/channels.hpp"

namespace blemish {
namespace {

constexpr int shade_version = 1;

/// How unlike two patterns are, whatever their shade: about 1 for two tiles of one design.
double pattern_distance(const Signature& master, const Signature& tile) {
  constexpr float faintest = 0.05F;
  cv::Mat1f ratios;
  cv::log((tile.grain + faintest) / (master.grain + faintest), ratios);
  double squares = 0;
  for (int octave = 0; octave < Signature::octaves; ++octave) {
    const double chance = 0.05 + 1.5 * (1 << octave) / tile.side;
    squares += cv::norm(ratios.row(octave), cv::NORM_L2SQR) / (chance * chance);
  }
  return std::sqrt(squares / static_cast<double>(ratios.total()));
}

/// Shade is what varies within a product, so it counts for less than pattern.
double misfit(const Product& product, const Signature& tile) {
  const ShadeDifference difference = compare_shade(product.masters, tile, product.palette);
  double pattern = std::numeric_limits<double>::max();
  for (const Signature& master : product.masters) {
    pattern = std::min(pattern, pattern_distance(master, tile));
  }
  return pattern + difference.dt() + difference.dc / 4 + (difference.same_face ? 0 : 0.5);
}

}  // namespace

ShadeGrader::ShadeGrader(std::vector<Product> products, ShadeOptions options,
                         std::optional<PatchReading> patch, std::optional<ShadeNetwork> network)
    : products_(std::move(products)),
      options_(std::move(options)),
      patch_(std::move(patch)),
      network_(std::move(network)) {
  OptionTable{options_, "shade."}.validate();
  require(products_.size() <= most_products, "there are ", products_.size(),
          " products; the limit is ", most_products);
  require(products_.empty() || !options_.patch || patch_,
          "shade.patch must be set when teaching, to learn how the patch looks");
  require(products_.empty() || !options_.network_differences || network_,
          "shade.network_differences needs a recipe that was taught with a backbone");
  std::set<std::string> names;
  for (Product& product : products_) {
    require(names.insert(product.name).second, "two products are named '", product.name, "'");
    require(!product.masters.empty(), "the product '", product.name, "' has no master");
    OptionTable{product.limits, text("shade.", product.name, ".")}.validate();
  }
  if (const std::optional<std::string>& name = options_.product; name && !products_.empty()) {
    require(names.contains(*name), "shade.product is '", *name,
            "', which this recipe does not hold; did you mean '",
            nearest_name(*name, {names.begin(), names.end()}), "'?");
  }
}

ShadeGrader ShadeGrader::load(const Step& step, const Engines& engines) {
  require(step.version == shade_version, "the shade step has version ", step.version,
          ", but this release knows ", shade_version);
  std::vector<Product> products;
  std::map<std::string, std::size_t> places;
  if (step.arrays.contains("products")) {
    for (const std::string& name : load_names(step.arrays, "products")) {
      places[name] = products.size();
      products.push_back(Product::load(step.arrays, text(products.size())));
      products.back().name = name;
    }
  }
  ShadeOptions options;
  for (const auto& [name, value] : step.settings) {
    const std::size_t dot = name.rfind('.');
    if (const auto place = places.find(name.substr(0, dot));
        dot != std::string::npos && place != places.end()) {
      OptionTable{products[place->second].limits, text("shade.", place->first, ".")}.set(
          name.substr(dot + 1), value);
    } else {
      OptionTable{options, "shade."}.set(name, value);
    }
  }
  std::optional<PatchReading> patch;
  if (step.arrays.contains("patch")) patch = {load_array(step.arrays, "patch")};
  std::optional<ShadeNetwork> network;
  if (holds_network(step)) network = ShadeNetwork::load(step.arrays, "network", engines);
  return ShadeGrader{std::move(products), options, patch, network};
}

Step ShadeGrader::save() const {
  Step step{.type = type, .version = shade_version};
  for (const Setting& setting : settings()) step.settings[setting.name] = setting.value;
  std::vector<std::string> names;
  for (const Product& product : products_) {
    product.save(step.arrays, text(names.size()));
    names.push_back(product.name);
  }
  if (patch_) step.arrays["patch"] = cv::Mat1f{patch_->cells};
  if (network_) network_->save(step.arrays, "network");
  if (!names.empty()) save_names(step.arrays, "products", names);
  return step;
}

std::vector<Setting> ShadeGrader::settings() const {
  ShadeOptions options = options_;
  std::vector<Setting> all = OptionTable{options}.describe();
  for (const Product& product : products_) {
    ProductLimits limits = product.limits;
    std::ranges::move(OptionTable{limits, product.name + "."}.describe(), std::back_inserter(all));
  }
  return all;
}

ColorCells ShadeGrader::read(const Frame& frame, const ColorSpace& space) const {
  const bool corrects = patch_ && options_.patch && frame.pixels.channels() == 3;
  return pool_colors(
      frame,
      corrects ? correct_drift(*patch_, frame.pixels, *options_.patch, space, options_.drift)
               : space,
      options_.cells);
}

const Product* ShadeGrader::named(std::string_view name) const {
  const auto found = std::ranges::find(products_, name, &Product::name);
  return found == products_.end() ? nullptr : &*found;
}

const Product& ShadeGrader::most_like(const ColorCells& cells) const {
  if (products_.size() == 1) return products_[0];
  const cv::Vec3f mean = shade::mean_color(cells.sample);
  std::vector<double> distances(products_.size());
  std::ranges::transform(products_, distances.begin(), [&](const Product& product) {
    return cv::norm(mixed_color(product.palette, product.palette) - mean);
  });
  const double furthest = std::ranges::min(distances) + 12;

  std::optional<Signature> as_one_ink;  // It is the same for every palette of one.
  std::pair<double, std::size_t> best{std::numeric_limits<double>::max(), 0};
  for (std::size_t index = 0; index < products_.size(); ++index) {
    const Product& product = products_[index];
    if (distances[index] > furthest) continue;
    const bool one_ink = product.palette.size() == 1;
    const Signature tile =
        one_ink && as_one_ink ? *as_one_ink : describe_shade(cells, product.palette).signature;
    if (one_ink) as_one_ink = tile;
    best = std::min(best, {misfit(product, tile), index});
  }
  return products_[best.second];
}

Shade ShadeGrader::grade(const Frame& frame, const ColorSpace& space) const {
  return grade(read(frame, space));
}

Shade ShadeGrader::grade(const ColorCells& cells, std::string_view product) const {
  require<Uninspectable>(!products_.empty(), "shade grading has not been taught");
  const Product* known = named(product);
  if (known == nullptr && options_.product) known = named(*options_.product);
  const bool asks_network = network_ && (known == nullptr || options_.network_differences);
  const TileReading reading = asks_network ? network_->read(cells) : TileReading{};
  if (known == nullptr && reading.color && reading.color->prediction.typical())
    known = named(reading.color->name);
  const Product& kind = known != nullptr ? *known : most_like(cells);

  const Appearance tile = describe_shade(cells, kind.palette);
  ShadeDifference difference = compare_shade(kind.masters, tile.signature, kind.palette);
  if (network_ && options_.network_differences) {
    const auto [color, texture] = network_->compare(reading, kind.name);
    difference.dc = std::max(difference.dc, color);
    difference.texture.push_back(static_cast<float>(texture));
  }
  const ProductLimits& own = kind.limits;
  return {.product = kind.name,
          .difference = difference,
          .unevenness = tile.signature.unevenness,
          .noise_floor = kind.noise_floor,
          .limits = {.shade = {options_.slight_limit.value_or(own.shade.slight),
                               options_.large_limit.value_or(own.shade.large)},
                     .spot = options_.spot_limit.value_or(own.spot),
                     .unevenness = options_.unevenness_limit.value_or(own.unevenness)},
          .glare = enlarge(cells.glare, cells.cell_px),
          .spots = kind.spots(tile, cells.face),
          .spot_cell_px = cells.cell_px};
}

}  // namespace blemish
