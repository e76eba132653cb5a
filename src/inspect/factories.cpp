#include "blemish/inspect/factories.hpp"

#include "blemish/detect/surface.hpp"
#include "blemish/detect/texture.hpp"

namespace blemish {

Factories::Factories() {
  detectors[SurfaceDetector::type] = [](const Step& step) {
    return std::make_unique<SurfaceDetector>(SurfaceDetector::load(step));
  };
  detectors[TextureDetector::type] = [](const Step& step) {
    return std::make_unique<TextureDetector>(TextureDetector::load(step));
  };
}

std::unique_ptr<Detector> Factories::make_detector(const Step& step) const {
  const auto factory = detectors.find(step.type);
  require(factory != detectors.end(), "the recipe needs a detector of type '", step.type,
          "', which is not among the factories");
  std::unique_ptr<Detector> detector = factory->second(step);
  require(detector != nullptr, "the factory for '", step.type, "' made no detector");
  return detector;
}

}  // namespace blemish
