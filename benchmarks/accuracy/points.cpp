#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>

#include "blemish/inspect/inspector.hpp"
#include "blemish/io/image.hpp"
#include "blemish/region/morphology.hpp"
#include "commands.hpp"

namespace accuracy {
namespace {

struct Point {
  std::string kind;
  cv::Point place;
};

std::map<std::string, std::vector<Point>> read_points(const std::filesystem::path& path) {
  std::ifstream file{path};
  std::string line;
  blemish::require<blemish::FileError>(!std::getline(file, line).fail(), "cannot read ", path);
  std::map<std::string, std::vector<Point>> points;
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream fields{line};
    std::string image;
    if (Point point; fields >> image >> point.kind >> point.place.x >> point.place.y) {
      points[image].push_back(point);
    }
  }
  return points;
}

/// A defect point needs a defect of its kind within 10 px that covers under 0.5% of the part.
/// A clean edge needs no defect at all within 10 px.
bool is_right(const Point& point, const blemish::Report& report) {
  const blemish::Region near = blemish::translate(blemish::disc(10), point.place);
  const bool clean = point.kind == "clean_edge";
  return clean != std::ranges::any_of(report.defects, [&](const blemish::Defect& defect) {
           const bool fits = defect.class_name == point.kind &&
                             defect.measures.area_px * 200 < report.part.area_px();
           return (clean || fits) && blemish::overlap(defect.region, near);
         });
}

}  // namespace

void add_points(CLI::App& app) {
  const auto folder = std::make_shared<std::filesystem::path>();
  CLI::App* const command =
      app.add_subcommand("points", "The untaught recipe against points.csv (image,kind,x,y)");
  command->add_option("folder", *folder)->required();
  command->callback([folder] {
    std::map<std::string, blemish::Rate> right;
    for (const auto& [image, points] : read_points(*folder / "points.csv")) {
      const blemish::Report report =
          blemish::Inspector{}.inspect(blemish::read_image(*folder / image));
      fmt::print("{}: {} defects; {}\n", image, report.defects.size(), report.reason);
      for (const Point& point : points) {
        const bool ok = is_right(point, report);
        right[point.kind].add(ok);
        if (!ok) fmt::print("  wrong at {} {},{}\n", point.kind, point.place.x, point.place.y);
      }
    }
    for (const auto& [kind, rate] : right) fmt::print("{:<11} right {}\n", kind, show(rate));
  });
}

}  // namespace accuracy
