#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "blemish/inspect/prepare.hpp"
#include "blemish/shade/grader.hpp"
#include "inspect/lesson.hpp"
#include "inspect/shade.hpp"

namespace blemish {
namespace {

constexpr auto unnamed_product = "tile";

ShadeOptions options_of(const Recipe& recipe) {
  return recipe.shade ? ShadeGrader::load(*recipe.shade).options() : ShadeOptions{};
}

std::string look_of(const Product& product) {
  if (product.palette.size() > 1) return fmt::format("a print of {} inks", product.palette.size());
  return is_plain(product.masters[0]) ? "plain" : "patterned";
}

/// Whether two products differ only in shade, or one is like the other without its print.
bool look_alike(const Product& a, const Product& b) {
  const auto ground = [](const Product& product) {
    return as_lab(std::ranges::max(product.palette, {}, &Ink::share).color);
  };
  if (delta_e_2000(ground(a), ground(b)) > 8) return false;
  return is_plain(a.masters[0]) || is_plain(b.masters[0]) ||
         (a.palette.size() == b.palette.size() &&
          compare_shade(a.masters, b.masters[0], a.palette).dt() < 1);
}

std::string sentence_on(const Clusters1d& groups, std::size_t tiles) {
  if (tiles == 0) return "There are no production tiles to fit them to.";
  if (groups.centres.size() < 2)
    return fmt::format("The {} production tiles form no groups with a clear gap.", tiles);
  return fmt::format("The {} production tiles form groups of {:g} around {:.2f}.", tiles,
                     fmt::join(groups.sizes, ", "), fmt::join(groups.centres, ", "));
}

struct Production {
  std::map<std::string, std::vector<double>> differences;  ///< Each tile's D, by texture class.
  std::map<std::string, std::vector<double>> spots;        ///< Each tile's strongest, by product.
};

/// A random pattern of many colours shows new blends on most tiles. The limit may rise by half.
void allow_usual_spots(const std::vector<double>& strongest, Product& product) {
  if (strongest.size() < 5 || is_plain(product.masters[0])) return;
  double& limit = product.limits.spot;
  limit = std::clamp(1.3 * median(strongest), limit, 1.5 * limit);
}

/// The grader so far, which reads every tile as it will on the line.
class ShadeLesson {
 public:
  explicit ShadeLesson(Lesson& lesson) : lesson_(lesson), options_(options_of(lesson.recipe)) {
    if (!lesson.recipe.detectors.empty()) options_.score_at_limit = lesson.recipe.options.limit;
    const Frame frame = load(*lesson.good.front());
    const ColorSpace space = color_space(lesson.recipe.options, frame.pixels);
    if (options_.cells.cell_px == CellOptions{}.cell_px) {
      constexpr double cells_across = 768;
      options_.cells.cell_px =
          std::max(cvRound(std::sqrt(frame.part.region.area_px()) / cells_across), 2);
    }
    about(*lesson.good.front(), [&] {
      if (options_.patch) patch_ = read_patch(frame.pixels, *options_.patch, space);
    });
  }

  void teach_products() {
    std::map<std::string, std::vector<const Sample*>> masters;
    for (const Sample* sample : lesson_.good) {
      masters[sample->product.empty() ? unnamed_product : sample->product].push_back(sample);
    }
    for (const auto& [name, all] : masters) {
      const std::vector<const Sample*> some = spread_over(all, Product::most_masters);
      TaughtProduct taught = teach_product(name, some.size(), [&](std::size_t index) {
        report_progress(lesson_.progress, "learning masters", products_.size(), masters.size());
        return master_cells(*some[index]);
      });
      for (std::size_t index = 0; index < some.size(); ++index) {
        if (std::ranges::binary_search(taught.left_out, index)) continue;
        masters_.push_back(some[index]);
        master_products_.push_back(name);
      }
      for (const std::size_t index : taught.left_out) {
        lesson_.note(fmt::format("{} was left out: it is of another shade than the other masters.",
                                 some[index]->name));
      }
      note_product(products_.emplace_back(std::move(taught.product)), all.size());
    }
  }

  void teach_network(const Backbone& backbone) {
    network_ = ShadeNetwork::fit(
        backbone, master_products_, [&](int master) { return master_cells(*masters_[master]); },
        lesson_.progress);
    lesson_.note(fmt::format(
        "A network, taught on {} masters, names the product of each tile that is typical of one.",
        masters_.size()));
  }

  [[nodiscard]] Production grade_production() {
    ShadeOptions unpinned = options_;
    unpinned.product.reset();
    const ShadeGrader grader{products_, unpinned, patch_, network_};
    Production production;
    lesson_.for_each(
        "grading", lesson_.defective, [&](std::size_t index, const Frame& frame, const auto&) {
          const Sample& sample = *lesson_.defective[index];
          try {
            const ColorCells cells =
                grader.read(frame, color_space(lesson_.recipe.options, frame.pixels));
            const Shade shade = grader.grade(cells, sample.product);
            production.differences[texture_class(shade.product)].push_back(shade.difference.d());
            production.spots[shade.product].push_back(cv::norm(shade.spots, cv::NORM_INF));
          } catch (const Uninspectable& cause) {
            lesson_.note(fmt::format("{} was left out: {}.", sample.name, cause.what()));
          }
        });
    return production;
  }

  void fit_limits() {
    auto [differences, spots] = grade_production();
    std::map<std::string, std::vector<Product*>> classes;
    for (Product& product : products_) {
      classes[texture_class(product.name)].push_back(&product);
      allow_usual_spots(spots[product.name], product);
    }
    for (const auto& [name, members] : classes) {
      const double floor = std::ranges::max(members, {}, &Product::noise_floor)->noise_floor;
      const FittedLimits fitted = fit_shade_limits(differences[name], floor);
      for (Product* product : members) product->limits.shade = fitted.limits;
      note_limits(name, fitted, differences[name].size());
    }
  }

  /// A tile that is far off its own shade can be just the shade of another product.
  void note_look_alikes() {
    std::vector<std::string> pairs;
    for (const Product& product : products_) {
      report_progress(lesson_.progress, "comparing products", &product - products_.data(),
                      products_.size());
      for (const Product& other : std::span{products_.data(), &product}) {
        if (pairs.size() < 3 && look_alike(product, other)) {
          pairs.push_back(fmt::format("'{}' and '{}'", other.name, product.name));
        }
      }
    }
    if (pairs.empty() || options_.product) return;
    lesson_.note(
        fmt::format("Some products are much alike, such as {}. A bad tile of one can pass as "
                    "the other, so set shade.product to the one that is on the line.",
                    fmt::join(pairs, "; ")));
  }

  [[nodiscard]] Step save() const {
    return ShadeGrader{products_, options_, patch_, network_}.save();
  }

 private:
  [[nodiscard]] Frame load(const Sample& sample) const {
    return prepare_frame(sample.load().image, lesson_.recipe.options);
  }

  [[nodiscard]] ColorCells master_cells(const Sample& master) const {
    const Frame frame = load(master);
    return about(master, [&] {
      return ShadeGrader{{}, options_, patch_}.read(
          frame, color_space(lesson_.recipe.options, frame.pixels));
    });
  }

  /// A master that cannot be read as one stops the teaching.
  template <class Work>
  static std::invoke_result_t<Work> about(const Sample& master, const Work& work) {
    try {
      return work();
    } catch (const Error& cause) {
      throw InvalidArgument(text(master.name, " cannot be a master: ", cause.what()));
    }
  }

  void note_product(const Product& product, std::size_t offered) {
    const std::size_t masters = product.masters.size();
    const bool plain = is_plain(product.masters[0]);
    lesson_.note(fmt::format(
        "'{}' is {}, from {} of {} masters. Its noise floor is a D of {:.2f}.{}", product.name,
        look_of(product), masters, offered, product.noise_floor,
        plain || masters >= 3 ? ""
                              : " If its tiles differ in pattern, five masters show by how much."));
    if (1.5 * product.noise_floor > ShadeLimits{}.slight) {
      lesson_.note(
          fmt::format("The masters of '{}' differ visibly, which lets more tiles pass. Check that "
                      "they are of one shade.",
                      product.name));
    }
  }

  void note_limits(const std::string& name, const FittedLimits& fitted, std::size_t tiles) {
    const auto origin = [](bool is_fitted) { return is_fitted ? "by k-means" : "by default"; };
    const auto limit = [&](double value, bool is_fitted, const std::optional<double>& set) {
      return fmt::format("{:.3g} ({})", set.value_or(value), set ? "as set" : origin(is_fitted));
    };
    lesson_.note(
        fmt::format("For '{}', D is slight above {} and large above {}. {}", name,
                    limit(fitted.limits.slight, fitted.slight_is_fitted, options_.slight_limit),
                    limit(fitted.limits.large, fitted.large_is_fitted, options_.large_limit),
                    sentence_on(fitted.groups, tiles)));
  }

  Lesson& lesson_;
  ShadeOptions options_;
  std::optional<PatchReading> patch_;
  std::vector<Product> products_;
  std::vector<const Sample*> masters_;  ///< Those that the products hold.
  std::vector<std::string> master_products_;
  std::optional<ShadeNetwork> network_;
};

}  // namespace

void expect_tiles(const std::vector<Sample>& samples, Lesson& lesson) {
  require(std::ranges::any_of(samples, &Sample::good),
          "shade grading needs at least one master tile, in good/ or in PRODUCT/good/");
  require(!lesson.model, "shade grading takes a backbone, but no model");
  if (std::optional<cv::Rect>& ignore = lesson.recipe.options.part.ignore; !ignore) {
    ignore = options_of(lesson.recipe).patch;
  }
}

void teach_shade(Lesson& lesson) {
  ShadeLesson shade{lesson};
  shade.teach_products();
  if (lesson.backbone) shade.teach_network(*lesson.backbone);
  shade.fit_limits();
  shade.note_look_alikes();
  lesson.recipe.shade = shade.save();
  for (const std::string& name : harmless_shade_classes()) lesson.recipe.rules[name].ignore = true;
  if (lesson.recipe.detectors.empty()) {
    lesson.note(
        "The recipe grades shade and finds colour spots. It does not look for chips or scratches.");
  }
}

}  // namespace blemish
