#include "io/labels.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <iterator>
#include <pugixml.hpp>
#include <sstream>

#include "blemish/io/image.hpp"
#include "blemish/region/components.hpp"
#include "blemish/region/mask.hpp"
#include "io/paths.hpp"
#include "io/text_file.hpp"

namespace blemish::io {
namespace {

BoxFile::Box parse_yolo_line(const std::string& line, int number,
                             const std::vector<std::string>& classes) {
  const std::string where = text("line ", number, ": ");
  std::istringstream in{line};
  const std::vector<std::string> words{std::istream_iterator<std::string>{in}, {}};
  require<FileError>(words.size() == 5, where,
                     "a box needs 5 values with spaces between them (class, centre x, centre y, "
                     "width, height), but there are ",
                     words.size());
  const double index = label_number(words[0], where + "the class");
  require<FileError>(index >= 0 && index < std::ssize(classes) && index == std::floor(index), where,
                     "class ", words[0], " is not among the ", classes.size(),
                     " of classes.txt, which count from 0");
  const auto share = [&](const std::string& word) {
    const double value = label_number(word, where + "each value");
    constexpr double rounding = 0.01;
    require<FileError>(value >= 0 && value <= 1 + rounding, where, word,
                       " is not a share of the image, from 0 to 1");
    return value;
  };
  const cv::Point2d centre{share(words[1]), share(words[2])};
  const cv::Point2d half = cv::Point2d{share(words[3]), share(words[4])} / 2;
  return {classes[static_cast<std::size_t>(index)], {centre - half, centre + half}};
}

BoxFile::Box parse_voc_object(const pugi::xml_node& object) {
  const std::string name = object.child_value("name");
  require<FileError>(!name.empty(), "an <object> has no <name>");
  const auto side = [&](const char* tag) {
    return label_number(object.child("bndbox").child_value(tag), tag);
  };
  // Pascal VOC counts pixels from 1, and includes both ends.
  const cv::Point2d first{side("xmin"), side("ymin")};
  const cv::Point2d last{side("xmax"), side("ymax")};
  require<FileError>(first.x <= last.x && first.y <= last.y, "the box from ", first, " to ", last,
                     " ends before it starts");
  return {name, {first - cv::Point2d{1, 1}, last}};
}

void check_drawn_for(cv::Size drawn_for, cv::Size image, const fs::path& path) {
  require<FileError>(drawn_for == image, utf8(path), ": it marks an image of ", drawn_for,
                     ", but the image is ", image);
}

}  // namespace

std::vector<Mark> BoxFile::marks(cv::Size size) const {
  if (!image_size.empty()) check_drawn_for(image_size, size, path);
  const cv::Size scale = in_shares ? size : cv::Size{1, 1};
  std::vector<Mark> marks;
  for (const auto& [class_name, area] : boxes) {
    const cv::Point first{cvRound(area.x * scale.width), cvRound(area.y * scale.height)};
    const cv::Point end{cvRound(area.br().x * scale.width), cvRound(area.br().y * scale.height)};
    require<FileError>(first.x <= size.width && first.y <= size.height && end.x >= 0 && end.y >= 0,
                       utf8(path), ": the box at ", first, " lies outside the image");
    const cv::Point from{std::clamp(first.x, 0, size.width - 1),
                         std::clamp(first.y, 0, size.height - 1)};
    const cv::Point to{std::clamp(end.x, from.x + 1, size.width),
                       std::clamp(end.y, from.y + 1, size.height)};
    marks.push_back({class_name, Region{cv::Rect{from, to}}, true});
  }
  return marks;
}

BoxFile read_voc(const fs::path& path) {
  return parse_label_file(path, [&](const std::string& bytes) {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(
        bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
    require<FileError>(parsed.status == pugi::status_ok, "bad XML at byte ", parsed.offset, ": ",
                       parsed.description());
    const pugi::xml_node annotation = document.child("annotation");
    require<FileError>(!annotation.empty(), "not Pascal VOC: there is no <annotation>");
    const pugi::xml_node size = annotation.child("size");
    BoxFile file{
        .path = path,
        .image_size = {size.child("width").text().as_int(), size.child("height").text().as_int()}};
    for (const pugi::xml_node& object : annotation.children("object")) {
      BoxFile::Box box = parse_voc_object(object);
      if (!means_good(box.class_name)) file.boxes.push_back(std::move(box));
    }
    return file;
  });
}

std::vector<std::string> read_yolo_classes(const fs::path& path) {
  return parse_label_file(path, [&](const std::string& bytes) {
    std::vector<std::string> classes = label_lines(bytes);
    const auto blank = std::ranges::find(classes, "");
    require<FileError>(blank == classes.end(), "line ", blank - classes.begin() + 1,
                       " is empty, so the numbers of the classes after it are unclear");
    return classes;
  });
}

BoxFile read_yolo(const fs::path& path, const std::vector<std::string>& classes) {
  return parse_label_file(path, [&](const std::string& bytes) {
    BoxFile file{.path = path, .in_shares = true};
    for (int number = 0; const std::string& line : label_lines(bytes)) {
      ++number;
      if (line.empty()) continue;
      BoxFile::Box box = parse_yolo_line(line, number, classes);
      if (!means_good(box.class_name)) file.boxes.push_back(std::move(box));
    }
    return file;
  });
}

std::vector<Mark> read_mask(const fs::path& path, cv::Size image_size,
                            const std::string& class_name) {
  require<FileError>(!lower_case(path.extension()).starts_with(".jp"), utf8(path),
                     ": JPEG blurs a mask; save it as PNG");
  const cv::Mat mask = read_image(path);
  check_drawn_for(mask.size(), image_size, path);
  std::vector<cv::Mat> channels;
  cv::split(mask, channels);
  Region foreground;
  for (const cv::Mat& channel : channels) foreground = foreground | from_mask(channel);
  std::vector<Mark> marks;
  for (const Region& piece : connected_components(foreground)) marks.push_back({class_name, piece});
  return marks;
}

}  // namespace blemish::io
