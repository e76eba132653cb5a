#include "inspect/networks.hpp"

#include <fmt/format.h>

namespace blemish {
namespace {

Model load_network(const ModelFile& file, const char* role, Lesson& lesson) {
  try {
    Model model{file, lesson.factories.engines};
    if (const std::string& licence = model.facts().licence; !licence.empty()) {
      lesson.note(fmt::format("The recipe holds the {}, whose licence is {}.", role, licence));
    }
    return model;
  } catch (const InvalidArgument& failure) {
    throw InvalidArgument(fmt::format("cannot use the {}: {}", role, failure.what()));
  }
}

}  // namespace

void load_networks(const TeachOptions& options, Lesson& lesson) {
  if (options.backbone)
    lesson.backbone.emplace(load_network(*options.backbone, "backbone", lesson));
  if (!options.model) return;
  lesson.model = load_network(*options.model, "model", lesson);
  const NetworkClassifier checked{Subject::crop, *lesson.model};
}

void scale_networks(Lesson& lesson) {
  if (!lesson.backbone && !lesson.model) return;
  const int depth = (lesson.good.empty() ? lesson.defective : lesson.good)[0]->load().image.depth();
  if (depth == CV_8U) return;
  const auto scaled = [&](const Model& model) {
    const InputFacts& input = model.facts().input;
    if (depth == CV_16U ? input.full_scale_16u : input.full_scale_32f) return model;
    ModelFile file = model.file();
    file.given[depth == CV_16U ? "full_scale_16u" : "full_scale_32f"] = text(lesson.full_scale);
    lesson.note(fmt::format("The network takes {} as white.", lesson.full_scale));
    return Model{file, lesson.factories.engines};
  };
  if (lesson.backbone) lesson.backbone.emplace(scaled(lesson.backbone->model()));
  if (lesson.model) lesson.model = scaled(*lesson.model);
}

}  // namespace blemish
