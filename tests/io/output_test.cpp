#include <cmath>
#include <nlohmann/json.hpp>

#include "blemish/core/files.hpp"
#include "blemish/io/json.hpp"
#include "blemish/io/overlay.hpp"
#include "blemish/io/page.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

using nlohmann::json;

Report report_with(const cv::Rect& box, const std::string& class_name = "chip",
                   std::optional<Pitch> pitch = {}) {
  const Region region{box};
  return {.verdict = Verdict::fail,
          .score = 3.4,
          .limit = 1,
          .defects = {{class_name, region, 3.4, measure(region, pitch.value_or(Pitch{}))}},
          .pitch = pitch,
          .times = {{"total", 1.9}}};
}

cv::Mat red_pixels(const cv::Mat& picture) {
  cv::Mat red;
  cv::inRange(picture, cv::Scalar{0, 0, 200}, cv::Scalar{80, 80, 255}, red);
  return red;
}

std::string saved_text(const Page& page) {
  const ScratchFolder folder;
  page.save(folder / "index.html");
  return read_file(folder / "index.html", 1 << 30);
}

/// The data as a browser finds it: up to the first thing that may be a tag.
json data_of(const std::string& html) {
  const std::size_t start = html.find('{', html.find("application/json"));
  return json::parse(html.substr(start, html.find('<', start) - start));
}

TEST_CASE("a report is one line of JSON, with millimetres only where there is a pitch") {
  const std::string line = to_json(report_with({10, 20, 30, 8}, "<b>&\""), "瓷砖/a\n\xff.png");
  CHECK(line.find('\n') == std::string::npos);
  CHECK_THAT(line, !mentions("_mm"));
  const json plain = json::parse(line);
  CHECK(plain["image"] == "瓷砖/a\n\uFFFD.png");
  CHECK(plain["verdict"] == "fail");
  CHECK(plain["score"] == 3.4);
  CHECK(plain["ms"]["total"] == 1.9);
  CHECK(plain["defects"][0]["class"] == "<b>&\"");
  CHECK(plain["defects"][0]["box"] == json{10, 20, 30, 8});
  CHECK(plain["defects"][0]["area_px"] == 240);

  const json metric = json::parse(to_json(report_with({0, 0, 100, 1}, "a", Pitch{0.2, 0.14}), ""));
  CHECK(metric["defects"][0]["length_mm"] == 20);
  CHECK(metric["defects"][0]["area_mm2"] == 2.8);
}

TEST_CASE("figures that cannot be known are null in JSON, not zero") {
  const json figures = json::parse(to_json(Evaluation{.false_rejects = {0, 10}}));
  CHECK(figures.at("escapes").at("value").is_null());
  CHECK(figures.at("auroc").at("value").is_null());
  CHECK(figures["false_rejects"]["high"].get<double>() == Approx(1 - std::pow(0.025, 0.1)));
}

TEST_CASE("an image looks the same at any depth") {
  const cv::Mat1b shown{{1, 4}, {0, 51, 102, 204}};
  const auto [depth, full_scale] = GENERATE(table<int, double>(
      {{CV_16U, 255}, {CV_16U, 4095}, {CV_16U, 65535}, {CV_32F, 1}, {CV_32F, 255}}));
  cv::Mat deep;
  shown.convertTo(deep, depth, full_scale / 255);
  if (depth == CV_32F) deep.at<float>(0) = NAN;
  CHECK(cv::norm(to_display(deep), shown, cv::NORM_INF) == 0);
}

TEST_CASE("a one-pixel defect shows on a shrunken overlay, and stays uncovered on a full one") {
  const cv::Mat image{1500, 3000, CV_8U, cv::Scalar{100}};
  Report report = report_with({2000, 1000, 1, 1});
  const cv::Mat small = red_pixels(draw_overlay(image, report, {}, 300));
  CHECK(small.size() == cv::Size{300, 150});
  CHECK(cv::countNonZero(small({170, 70, 60, 60})) == cv::countNonZero(small));
  CHECK(cv::countNonZero(small) > 50);
  CHECK(draw_overlay(image, report).at<cv::Vec3b>(1000, 2000) == cv::Vec3b::all(100));

  std::swap(report.defects, report.tolerated);
  const cv::Mat muted = draw_overlay(image, report, {}, 300);
  CHECK(cv::countNonZero(red_pixels(muted)) == 0);
  CHECK(cv::countNonZero(muted.reshape(1) != 100) > 50);
}

TEST_CASE("drawing leaves the image alone, at its corners and in any shape") {
  const cv::Size size = GENERATE(cv::Size{1, 1}, cv::Size{144, 144}, cv::Size{16, 70'000});
  const cv::Mat image{size, CV_8UC3, cv::Scalar::all(100)};
  const Report report = report_with({size.width - 1, size.height - 1, 1, 1});
  CHECK(draw_overlay(image, report).size() == size);
  CHECK(draw_close_up(image, report.defects[0], false, 144).rows == 144);
  CHECK_NOTHROW(PageEntry({"name", {image}}, report));
  CHECK(cv::countNonZero(image.reshape(1) != 100) == 0);
}

TEST_CASE("heat is relative to the limit alone, and a peak survives shrinking") {
  const auto colour = [](float score, double limit, float elsewhere) {
    Report report{.limit = limit, .map = {cv::Mat1f::zeros(250, 250), 4}};
    report.map.scores(101, 203) = score;
    report.map.scores(0, 0) = elsewhere;
    return cv::Vec3b{draw_heat_map({1000, 1000}, report, 10).at<cv::Vec3b>(4, 8)};
  };
  CHECK(colour(1, 1, 0) == colour(4, 4, 100));
  CHECK(colour(1, 1, 0) != colour(0.5, 1, 0));
  CHECK(colour(2, 1, 0) == colour(1e20F, 1, 0));
  CHECK(draw_heat_map({9, 9}, {}).empty());
}

TEST_CASE("names stay text in a page") {
  const std::string name = "瓷砖/Öl 1</script><!--<b>&\"{{data}}";
  Page page{{.teaching = {.notes = {name}}}, {.title = name}};
  page.add({{name, {cv::Mat1b(40, 40, 9)}, name, false, "a/#1"}, report_with({5, 5, 3, 3}, name)});
  page.add(Evaluation{.classes = {{name, {}}}, .unreadable = {name}});
  page.add_warning(name);
  const std::string html = saved_text(page);
  CHECK_THAT(html, !mentions("<b>"));
  const json data = data_of(html);
  CHECK(data["title"] == name);
  CHECK(data["images"][0]["summary"]["name"] == name);
  CHECK(data["images"][0]["summary"]["overlay"] == "%61/%23%31");
  CHECK(data["images"][0]["details"]["defects"][0]["class"] == name);
}

TEST_CASE("a page lists every image, worst first, and keeps the pictures of the worst") {
  const cv::Mat1b image(40, 40, 9);
  Page page{{}, {.max_detail_bytes = 20'000}};
  for (int index = 0; index < 200; ++index) {
    page.add({{text(index), {image}}, {.verdict = Verdict::pass, .score = index * 77 % 200 / 2e2}});
  }
  Report flood = report_with({5, 5, 3, 3});
  page.add({{"unreadable"}, {}});
  page.add({{"escape", {image}, "chip"}, {.verdict = Verdict::pass}});
  const std::string html = saved_text(page);
  CHECK(html.size() < saved_text(Page{{}}).size() + 20'000 + 202 * 250);
  const json images = data_of(html)["images"];
  REQUIRE(images.size() == 202);
  CHECK(images[0]["summary"]["mistake"] == "escape");
  CHECK(images[1]["summary"]["name"] == "unreadable");
  CHECK(images[2]["summary"]["score"] == 0.995);
  CHECK(images[2].contains("details"));
  CHECK_FALSE(images[201].contains("details"));

  flood.defects.resize(20'000, flood.defects.front());
  Page flooded{{}};
  flooded.add({{"flood", {image}}, flood});
  CHECK(saved_text(flooded).size() < 200'000);
  CHECK(data_of(saved_text(flooded))["images"][0]["summary"]["classes"]["chip"] == 20'000);
}

}  // namespace
}  // namespace blemish
