#include <array>
#include <functional>
#include <opencv2/imgproc.hpp>

#include "blemish/color/delta_e_map.hpp"
#include "blemish/inspect/inspector.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/io/image.hpp"
#include "blemish/learn/k_means_1d.hpp"
#include "blemish/synth/tile.hpp"
#include "commands.hpp"

namespace accuracy {
namespace {

using blemish::Grade;

/// Draws the face of a product with a grade, from a seed.
using DrawFace = std::function<cv::Mat3f(Grade, cv::RNG&)>;

/// A random value of delta E00 that has the grade.
double difference_for(Grade grade, cv::RNG& random) {
  constexpr std::array<std::array<double, 2>, 3> ranges{{{0, 0.3}, {1, 1.5}, {3, 4}}};
  const auto [low, high] = ranges.at(static_cast<std::size_t>(grade));
  return random.uniform(low, high);
}

blemish::Lab mean_lab(const cv::Mat3f& lab) {
  const cv::Scalar mean = cv::mean(lab);
  return {mean[0], mean[1], mean[2]};
}

cv::Mat3f shaded(const cv::Mat3f& face, Grade grade, cv::RNG& random) {
  const double difference = difference_for(grade, random);
  return face + blemish::random_shade(mean_lab(face), difference, random.next());
}

/// Nine tenths of a side, moved by up to 5% of it each way, and turned by quarters.
cv::Mat3f moved(const cv::Mat3f& photograph, cv::RNG& random) {
  const int side = std::min(photograph.cols, photograph.rows) * 10 / 11;
  const int x = random.uniform(0, side / 10 + 1);
  const int y = random.uniform(0, side / 10 + 1);
  cv::Mat3f view = photograph({x, y, side, side}).clone();
  if (const int turns = random.uniform(0, 4); turns < 3) cv::rotate(view.clone(), view, turns);
  return view;
}

/// Changes the face about its mean until that is so far from it, as a root mean square delta E00.
/// `change` gives the direction.
cv::Mat3f changed_by(const cv::Mat3f& face, const cv::Mat3f& change, double difference) {
  const cv::Mat3f direction = change - cv::mean(change);
  const cv::Mat1f map = blemish::delta_e_2000(face, cv::Mat{face + direction});
  return face + direction * (difference * std::sqrt(map.total()) / cv::norm(map));
}

struct Trial {
  int masters = 1;
  int production = 30;
  int tests = 30;
  std::uint64_t seed = 5'000'000;  // Lower seeds are for development.
};

struct Figures {
  blemish::Rate right{};
  blemish::Rate by_mean{};     ///< Graded right by mean Lab, with limits by k-means.
  blemish::Rate escapes{};     ///< Large ones that pass.
  blemish::Rate rejects{};     ///< The others that do not, for whatever cause.
  blemish::Rate by_k_means{};  ///< Products whose two limits both come from it.

  void print(const std::string& name) const {
    fmt::print(
        "{:<12} right {}, mean Lab {}\n{:<12} escapes {}, rejects {}, limits by k-means {}\n", name,
        show(right), show(by_mean), "", show(escapes), show(rejects), show(by_k_means));
    std::fflush(stdout);
  }
};

void try_product(const DrawFace& draw, const Trial& trial, cv::RNG& random, Figures& figures) {
  const auto picture = [&](Grade grade) {
    const cv::Mat3f face = draw(grade, random);
    return blemish::photograph(face, {.seed = random.next()});
  };
  std::vector<blemish::Sample> samples;
  cv::Mat3f master_means;
  std::vector<double> mean_differences;
  const auto mean_difference = [&](const cv::Mat& image) {
    return blemish::delta_e_2000(mean_lab(master_means), mean_lab(blemish::to_lab(image)));
  };
  for (int index = -trial.masters; index < trial.production; ++index) {
    const cv::Mat image = picture(index < 0 ? Grade::none : static_cast<Grade>(index % 3));
    samples.push_back({blemish::text(index), index < 0 ? "good" : "production",
                       [image] { return blemish::MarkedImage{image}; }});
    if (index < 0) {
      const cv::Scalar mean = cv::mean(blemish::to_lab(image));
      master_means.push_back(cv::Vec3f{cv::Vec3d{mean.val}});
    } else {
      mean_differences.push_back(mean_difference(image));
    }
  }
  const blemish::Inspector inspector{blemish::teach(samples, {.method = blemish::Method::shade})};
  const blemish::Clusters1d mean_groups = blemish::k_means_1d(mean_differences, 3);
  figures.by_k_means.add(std::ranges::none_of(
      inspector.recipe().teaching.notes,
      [](const std::string& note) { return note.find("by default") != std::string::npos; }));

  for (int index = 0; index < trial.tests; ++index) {
    const auto grade = static_cast<Grade>(index % 3);
    const cv::Mat image = picture(grade);
    const blemish::Report report = inspector.inspect(image);
    const bool passes = report.verdict == blemish::Verdict::pass;
    figures.right.add(report.label == to_string(grade));
    figures.by_mean.add(mean_groups.group_of(mean_difference(image)) == index % 3);
    grade == Grade::large ? figures.escapes.add(passes) : figures.rejects.add(!passes);
  }
}

/// Each photograph is one product. It is exposed a third less, as a plant would to keep pale tiles
/// from clipping.
void try_photographs(const std::string& dir, int every, const Trial& trial) {
  const std::vector<std::filesystem::path> files = blemish::list_images(dir);
  cv::RNG random{trial.seed};
  Figures shades;
  Figures contrasts;
  Figures grains;
  for (std::size_t index = 0; index < files.size(); index += every) {
    cv::Mat image = blemish::read_image(files[index]);
    if (image.channels() == 1) cv::cvtColor(image, image, cv::COLOR_GRAY2BGR);
    const cv::Mat3f face = blemish::to_lab(image, blemish::with_gains({}, {0.67, 0.67, 0.67}));
    try_product(
        [&](Grade grade, cv::RNG& draws) { return shaded(moved(face, draws), grade, draws); },
        trial, random, shades);
    if (index / every % 4 != 0) continue;

    cv::Mat3f smooth;
    cv::GaussianBlur(face, smooth, {}, 4);
    cv::Mat3f fine;
    cv::GaussianBlur(face, fine, {}, 1);
    const auto changed = [&](const cv::Mat3f& change) {
      return [&face, change](Grade grade, cv::RNG& draws) {
        const double difference = difference_for(grade, draws);
        return moved(changed_by(face, change, difference), draws);
      };
    };
    try_product(changed(face), trial, random, contrasts);
    try_product(changed(fine - smooth), trial, random, grains);
  }
  shades.print("fixed faces");
  contrasts.print("contrast");
  grains.print("grain");
}

/// Each product has inks of its own, from 6 to 25 delta E apart.
void try_prints(int products, const Trial& trial) {
  using blemish::Print;
  cv::RNG random{trial.seed};
  for (const auto& [name, print] : {std::pair{"plain", Print::plain},
                                    {"clouds", Print::clouds},
                                    {"veins", Print::veins},
                                    {"soft veins", Print::soft_veins},
                                    {"three inks", Print::three_inks}}) {
    Figures figures;
    for (int product = 0; product < products; ++product) {
      const blemish::Lab ground{random.uniform(50.0, 70.0), random.uniform(-4.0, 8.0),
                                random.uniform(-6.0, 16.0)};
      const auto ink = [&](double sign) {
        return blemish::Lab{ground.l + sign * random.uniform(6.0, 22.0),
                            ground.a + random.uniform(-4.0, 4.0),
                            ground.b + random.uniform(-8.0, 8.0)};
      };
      const blemish::FaceOptions design{.print = print,
                                        .ground = ground,
                                        .second = ink(-1),
                                        .third = ink(1),
                                        .grain = random.uniform(0.3, 1.5)};
      const auto draw = [&](Grade grade, cv::RNG& draws) {
        blemish::FaceOptions options = design;
        options.seed = draws.next();
        options.cover = draws.uniform(0.1, 0.3);
        return shaded(blemish::generate_face(options), grade, draws);
      };
      try_product(draw, trial, random, figures);
    }
    figures.print(name);
  }
}

}  // namespace

void add_shades(CLI::App& app) {
  struct Arguments {
    std::string dir;
    int every = 1;
    int products = 20;
    Trial trial;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* const command = app.add_subcommand("shades", "Shade grading on simulated shades");
  command->add_option("DIR", arguments->dir, "Photographs of faces; without them, random prints");
  command->add_option("--every", arguments->every, "Takes every so many")
      ->check(CLI::PositiveNumber);
  command->add_option("--products", arguments->products, "Of each kind of print");
  command->add_option("--masters", arguments->trial.masters);
  command->add_option("--seed", arguments->trial.seed);
  command->callback([arguments] {
    if (arguments->dir.empty()) return try_prints(arguments->products, arguments->trial);
    try_photographs(arguments->dir, arguments->every, arguments->trial);
  });
}

}  // namespace accuracy
