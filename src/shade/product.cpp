#include "blemish/shade/product.hpp"

#include <optional>

#include "blemish/region/algebra.hpp"
#include "shade/channels.hpp"

namespace blemish {
namespace {

using ColorSamples = std::vector<std::vector<cv::Vec3f>>;

/// The masters whose mean colour neither their pattern nor the spread of the rest can explain.
std::vector<std::size_t> stray_masters(const ColorSamples& samples) {
  if (samples.size() < 3) return {};
  std::vector<cv::Vec3f> means;
  std::vector<double> contrasts;
  for (const std::vector<cv::Vec3f>& sample : samples) {
    means.push_back(shade::mean_color(sample));
    contrasts.push_back(cv::norm(shade::reach(sample, means.back(), 0.8)));
  }
  const Lab middle = as_lab(shade::quantiles(means, 0.5));
  std::vector<double> distances(means.size());
  std::ranges::transform(means, distances.begin(),
                         [&](const cv::Vec3f& mean) { return delta_e_2000(middle, as_lab(mean)); });
  const double believable = std::max({2.0, median(contrasts), 4 * median(distances)});
  std::vector<std::size_t> strays;
  for (std::size_t index = 0; index < distances.size(); ++index) {
    if (distances[index] > believable) strays.push_back(index);
  }
  return strays;
}

/// The inks of one master, averaged over where they lie on all. Pooling the masters' colours
/// instead would make an ink of each one's shade.
std::vector<Ink> common_palette(const ColorSamples& samples) {
  std::vector<std::vector<Ink>> found(samples.size());
  std::ranges::transform(samples, found.begin(),
                         [](const std::vector<cv::Vec3f>& sample) { return find_inks(sample); });
  std::ranges::stable_sort(found, std::greater{}, &std::vector<Ink>::size);
  // An ink that under a third of the masters show is an accident of their pattern.
  const std::vector<Ink>& first = found[(found.size() - 1) / 3];
  std::vector<Ink> palette(first.size());
  const float weight = 1 / static_cast<float>(samples.size());
  for (const std::vector<cv::Vec3f>& sample : samples) {
    const std::vector<Ink> inks = follow_inks(first, sample);
    for (std::size_t index = 0; index < inks.size(); ++index) {
      palette[index].color += inks[index].color * weight;
      palette[index].spread += inks[index].spread * weight;
      palette[index].share += inks[index].share * weight;
    }
  }
  return palette;
}

/// The face without a strip along each of its four sides in turn.
std::vector<Signature> shifted_views(ColorCells cells, std::span<const Ink> palette) {
  const Region face = cells.face;
  const cv::Rect box = face.box();
  std::vector<Signature> views;
  for (const cv::Point way : {cv::Point{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    cells.set_face(face & (box + cv::Point{way.x * box.width / 10, way.y * box.height / 10}));
    views.push_back(describe_shade(cells, palette).signature);
  }
  return views;
}

/// The D of each tile from the others.
std::vector<double> differences_among(const std::vector<Signature>& tiles,
                                      std::span<const Ink> palette) {
  std::vector<double> differences;
  for (int index = 0; index < std::ssize(tiles); ++index) {
    std::vector<Signature> others = tiles;
    others.erase(others.begin() + index);
    differences.push_back(compare_shade(others, tiles[index], palette).d());
  }
  return differences;
}

double spread_among(const std::vector<Signature>& tiles, std::span<const Ink> palette) {
  return cv::norm(differences_among(tiles, palette)) / std::sqrt(tiles.size());
}

/// The master that is clearly of another shade than the rest, if there is one.
std::optional<int> odd_master(std::vector<Signature> masters, std::span<const Ink> palette) {
  if (masters.size() < 3) return std::nullopt;
  const std::vector<double> differences = differences_among(masters, palette);
  const auto worst = static_cast<int>(std::ranges::max_element(differences) - differences.begin());
  masters.erase(masters.begin() + worst);
  const double believable = std::max(ShadeLimits{}.slight, 3 * spread_among(masters, palette));
  return differences[worst] > believable ? std::optional{worst} : std::nullopt;
}

/// Learns from the masters at those places, all but the odd ones.
TaughtProduct learn_masters(const std::vector<Ink>& palette, std::vector<std::size_t> places,
                            const std::function<ColorCells(std::size_t)>& load) {
  TaughtProduct taught{{.name = {}, .palette = palette}};
  Product& product = taught.product;
  std::vector<Gamut> gamuts;
  std::vector<Signature> views;
  for (const std::size_t place : places) {
    const ColorCells cells = load(place);
    const auto [signature, detail] = describe_shade(cells, palette);
    product.masters.push_back(signature);
    gamuts.push_back(colors_of(detail, cells.face));
    if (places.size() == 1) views = shifted_views(cells, palette);
  }
  while (const std::optional<int> odd = odd_master(product.masters, palette)) {
    taught.left_out.push_back(places[*odd]);
    places.erase(places.begin() + *odd);
    gamuts.erase(gamuts.begin() + *odd);
    product.masters.erase(product.masters.begin() + *odd);
  }

  product.noise_floor = spread_among(views.empty() ? product.masters : views, palette);
  ProductLimits& limits = product.limits;
  limits.shade = fit_shade_limits({}, product.noise_floor).limits;
  for (const Gamut& gamut : gamuts)
    product.gamut.insert(product.gamut.end(), gamut.begin(), gamut.end());
  limits.spot = std::max(limits.spot, 2 * thin_gamut(product.gamut));
  for (const Signature& master : product.masters) {
    // On another tile, a vein may fill a zone.
    const double usual = std::max(1.5 * master.unevenness, cv::norm(master.accent) - 2);
    limits.unevenness = std::max(limits.unevenness, ProductLimits{}.unevenness + usual);
  }
  return taught;
}

/// Calls `visit` with each stretch of floats that is stored of an ink or a signature.
template <class Visit>
void visit_floats(std::vector<Ink>& inks, const Visit& visit) {
  for (Ink& ink : inks) {
    visit(std::span{ink.color.val});
    visit(std::span{ink.spread.val});
    visit(std::span{&ink.share, 1});
  }
}

template <class Visit>
void visit_floats(Signature& signature, const Visit& visit) {
  visit_floats(signature.inks, visit);
  for (cv::Mat1f* table : {&signature.grain, &signature.ripples}) {
    visit(std::span{(*table)[0], table->total()});
  }
  visit(std::span{signature.accent.val});
  visit(std::span{signature.ripple_step.val});
  visit(std::span{&signature.side, 1});
  visit(std::span{&signature.unevenness, 1});
}

template <class Value>
cv::Mat1f as_row(Value value) {
  std::vector<float> row;
  visit_floats(value,
               [&](std::span<float> some) { row.insert(row.end(), some.begin(), some.end()); });
  return cv::Mat1f(1, static_cast<int>(row.size()), row.data()).clone();
}

/// Fills a value that has its sizes already.
template <class Value>
Value from_row(Value value, const float* row) {
  visit_floats(value, [&](std::span<float> some) {
    std::copy_n(std::exchange(row, row + some.size()), some.size(), some.begin());
  });
  return value;
}

}  // namespace

cv::Mat1f Product::spots(const Appearance& tile, const Region& face) const {
  float reach = 0;  // In L*, from an ink to a colour of the masters.
  for (const cv::Vec3f& color : gamut) {
    const auto gap = [&](const Ink& ink) { return std::abs(ink.color[0] - color[0]); };
    reach = std::max(reach, gap(*std::ranges::min_element(palette, {}, gap)));
  }
  const auto fine_grain = [](const Signature& one) {
    return cv::norm(one.grain({0, 0, 1, 4})) + 0.1;
  };
  const double bolder =
      fine_grain(tile.signature) / fine_grain(*std::ranges::max_element(masters, {}, fine_grain));
  const double leeway = std::clamp(bolder, 1.0, 2.0);
  return spot_map(
      gamut, tile.detail, face,
      {.lightness = leeway * std::hypot(1, reach / 5), .chroma = leeway, .hue = leeway});
}

void Product::save(Arrays& arrays, const std::string& prefix) const {
  cv::Mat1f rows;
  for (const Signature& master : masters) rows.push_back(as_row(master));
  arrays[prefix + ".palette"] = as_row(palette).reshape(1, static_cast<int>(palette.size()));
  arrays[prefix + ".masters"] = rows;
  arrays[prefix + ".gamut"] = cv::Mat{gamut, true}.reshape(1, static_cast<int>(gamut.size()));
  arrays[prefix + ".noise_floor"] = cv::Mat1f(1, 1, static_cast<float>(noise_floor));
}

Product Product::load(const Arrays& arrays, const std::string& prefix) {
  const cv::Mat1f inks =
      load_array(arrays, prefix + ".palette", 0, as_row(std::vector<Ink>(1)).cols).clone();
  Product product{.name = {},
                  .palette = from_row(std::vector<Ink>(inks.rows), inks[0]),
                  .noise_floor = load_array(arrays, prefix + ".noise_floor", 1, 1)(0)};
  const auto blank = [&] {
    return Signature{.inks = product.palette,
                     .grain = cv::Mat1f::zeros(Signature::octaves, 3),
                     .ripples = cv::Mat1f::zeros(3, Signature::ripple_bins)};
  };
  const cv::Mat1f rows = load_array(arrays, prefix + ".masters", 0, as_row(blank()).cols);
  for (int row = 0; row < rows.rows; ++row) product.masters.push_back(from_row(blank(), rows[row]));
  const cv::Mat1f colors = load_array(arrays, prefix + ".gamut", 0, 3);
  for (int row = 0; row < colors.rows; ++row) product.gamut.emplace_back(colors[row]);
  return product;
}

TaughtProduct teach_product(std::string name, std::size_t count,
                            const std::function<ColorCells(std::size_t)>& load) {
  require(count >= 1 && count <= Product::most_masters, "a product takes from 1 to ",
          Product::most_masters, " masters, but '", name, "' has ", count);
  ColorSamples samples;
  for (std::size_t index = 0; index < count; ++index) samples.push_back(load(index).sample);
  const std::vector<std::size_t> strays = stray_masters(samples);
  std::vector<std::size_t> places;
  for (std::size_t index = 0; index < count; ++index) {
    std::ranges::binary_search(strays, index) ? samples[index].clear() : places.push_back(index);
  }
  std::erase(samples, std::vector<cv::Vec3f>{});

  TaughtProduct taught = learn_masters(common_palette(samples), places, load);
  // Inks that are too thin or too blended to be located alike on all masters do better as one.
  constexpr double steady = 0.2;
  const auto unsteady = [](const TaughtProduct& one) {
    return one.product.noise_floor + steady * static_cast<double>(one.left_out.size());
  };
  if (taught.product.palette.size() > 1 && unsteady(taught) > steady) {
    TaughtProduct as_one = learn_masters(follow_inks({}, samples[0]), places, load);
    if (1.5 * unsteady(as_one) < unsteady(taught)) taught = std::move(as_one);
  }
  taught.left_out.insert(taught.left_out.end(), strays.begin(), strays.end());
  std::ranges::sort(taught.left_out);
  Product& product = taught.product;
  product.name = std::move(name);

  constexpr double widest_floor = 0.75;
  require(samples.size() == 1 || product.noise_floor <= widest_floor, "the masters of '",
          product.name, "' are not of one shade: they differ by a D of ",
          std::round(100 * product.noise_floor) / 100, ", and ", widest_floor,
          " is the most. Give each product a folder of its own, PRODUCT/good");
  return taught;
}

}  // namespace blemish
