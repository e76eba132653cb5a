#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "blemish/dataset/metrics.hpp"
#include "inspect/classify.hpp"
#include "inspect/lesson.hpp"
#include "inspect/named_rows.hpp"

namespace blemish {
namespace {

/// A row for each sample that can be inspected. Its image is its place among the defective samples,
/// which the good ones follow.
NamedRows describe_images(const Lesson& lesson) {
  std::vector<const Sample*> samples = lesson.defective;
  samples.insert(samples.end(), lesson.good.begin(), lesson.good.end());
  NamedRows rows;
  lesson.for_each("describing", samples, [&](std::size_t index, const Frame& frame, const auto&) {
    rows.add(TextureClassifier::describe(Subject::image, frame, {&frame.part.region, 1}),
             samples[index]->label, index);
  });
  return rows;
}

/// How the images fare under models that never saw them.
struct HeldOutImages {
  Rate named_right{};
  Rate rejected{};             ///< Of the good ones.
  std::vector<int> escaped{};  ///< Defective ones that are called good.

  HeldOutImages(const NamedRows& rows, const TaughtClassifier& taught, double limit) {
    const std::vector<std::string> classes = taught.classifier.classes();
    for (int row = 0; row < rows.rows.rows; ++row) {
      const std::string name = name_image(taught.held_out[row], classes, limit).name;
      named_right.add(name == rows.names[row]);
      if (rows.names[row] == good_label) {
        rejected.add(name != good_label);
      } else if (name == good_label) {
        escaped.push_back(rows.images[row]);
      }
    }
  }
};

}  // namespace

void teach_image_classifier(Lesson& lesson) {
  const NamedRows rows = describe_images(lesson);
  const std::vector<std::string> classes = rows.classes(2);
  for (const std::string& name : rows.names) {
    require(name != unknown_label, "no class may be named '", name,
            "', which stands for what is unlike every class; rename its folder");
    require(std::ranges::binary_search(classes, name), "the class '", name,
            "' has only 1 usable image; a classifier needs 2 of each, and about 10 to do well");
  }
  require(classes.size() >= 2, "a classifier needs images of at least 2 classes, but has ",
          classes.size());
  const TaughtClassifier taught = rows.teach(Subject::image, classes, lesson.progress);
  lesson.recipe.detectors.clear();
  lesson.recipe.image_classifier = taught.classifier.save();

  const HeldOutImages held_out{rows, taught, lesson.recipe.options.limit};
  lesson.note(fmt::format(
      "The classes are {}. In cross-validation, {} of {} images are named right.",
      fmt::join(classes, ", "), held_out.named_right.count, held_out.named_right.total));
  if (lesson.good.empty()) {
    return lesson.note("No class is good, so every image fails unless rules.CLASS.ignore is set.");
  }
  lesson.note(fmt::format(
      "{} of the {} good images would be rejected, and {} defective ones would pass. The limit, "
      "not false_reject_rate, sets that balance. A small defect of a kind that was not taught can "
      "pass: only a detector looks for those.",
      held_out.rejected.count, held_out.rejected.total, held_out.escaped.size()));
}

void add_image_classifier(Lesson& lesson, const std::vector<int>& escapes) {
  const NamedRows rows = describe_images(lesson);
  const std::vector<std::string> classes = rows.classes(least_images_to_validate);
  if (classes.size() < 2 || !std::ranges::binary_search(classes, good_label)) return;
  const TaughtClassifier taught = rows.teach(Subject::image, classes, lesson.progress);
  const HeldOutImages held_out{rows, taught, lesson.recipe.options.limit};
  const auto left = std::ranges::count_if(
      escapes, [&](int image) { return std::ranges::binary_search(held_out.escaped, image); });
  const bool helps = 2 * left <= std::ssize(escapes) &&
                     held_out.rejected.count <= lesson.allowed_rejects(held_out.rejected.total);
  if (helps) lesson.recipe.image_classifier = taught.classifier.save();
  lesson.note(
      fmt::format("A classifier of whole images is {}: in cross-validation it stops {} of those, "
                  "and rejects {} "
                  "of {} good images.",
                  helps ? "added" : "not added", std::ssize(escapes) - left,
                  held_out.rejected.count, held_out.rejected.total));
}

}  // namespace blemish
