#include "blemish/io/samples.hpp"

#include "blemish/core/files.hpp"
#include "blemish/io/image.hpp"
#include "blemish/region/algebra.hpp"
#include "blemish/region/mask.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

/// A folder that is filled file by file. Its images are 100x50.
struct DataFolder : ScratchFolder {
  [[nodiscard]] std::filesystem::path prepared(const std::filesystem::path& name) const {
    create_directories((path() / name).parent_path());
    return path() / name;
  }
  void image(const std::filesystem::path& name,
             const cv::Mat& pixels = cv::Mat::zeros(50, 100, CV_8U)) const {
    write_image(prepared(name), pixels);
  }
  void file(const std::filesystem::path& name, std::string_view bytes) const {
    replace_file(prepared(name), bytes);
  }
  [[nodiscard]] std::vector<Sample> samples(const std::string& truth = {}) const {
    return load_samples(path() / "set/", truth.empty() ? "" : path() / truth);
  }
};

std::vector<std::string> labels_of(const std::vector<Sample>& samples) {
  std::vector<std::string> labels;
  std::ranges::transform(samples, std::back_inserter(labels), &Sample::label);
  return labels;
}

std::string voc_file(std::string_view xmin, int width = 100) {
  return text("\xef\xbb\xbf<annotation>\r\n<size><width>", width,
              "</width><height>50</height></size><object><name> a&amp;b </name><bndbox><xmin>",
              xmin,
              "</xmin><ymin>1</ymin><xmax>30.0</xmax><ymax> 5 </ymax></bndbox></object>"
              "</annotation>");
}

const Region first_piece{cv::Rect{10, 0, 20, 5}};
const Region second_piece{cv::Rect{90, 40, 10, 10}};

TEST_CASE("class folders label their images") {
  const DataFolder data;
  const std::string good = GENERATE("good", "Good", "OK");
  data.image("set/" + good + "/a.JPG");
  data.image("set/" + good + "/monday/b.png");
  data.image("set/<b>&\"/a.png");
  data.image(u8"set/瓷砖/Öl 1.Tiff");
  data.file("set/Thumbs.db", "\1");
  data.file("set/" + good + "/._a.JPG", "\1");

  const std::vector<Sample> samples = data.samples();
  REQUIRE(labels_of(samples) == std::vector<std::string>{"<b>&\"", "good", "good", "瓷砖"});
  CHECK(samples.back().name == utf8(data / u8"set/瓷砖/Öl 1.Tiff"));
  CHECK(samples.back().load().image.size() == cv::Size{100, 50});
  CHECK(std::ranges::none_of(samples, &Sample::marked));
}

TEST_CASE("each piece of a mask is a mark, whatever its value") {
  const auto [type, value] = GENERATE(table<int, cv::Scalar>({{CV_8UC1, cv::Scalar{1}},
                                                              {CV_8UC1, cv::Scalar{200}},
                                                              {CV_8UC1, cv::Scalar{255}},
                                                              {CV_16UC1, cv::Scalar{256}},
                                                              {CV_8UC3, cv::Scalar{0, 0, 1}}}));
  const auto [truth, mask_name] =
      GENERATE(table<std::string, std::string>({{"truth/", "truth/crack/a_mask.png"},
                                                {"truth", "truth/Crack/a.PNG"},
                                                {"truth", "truth/a_mask.png"},
                                                {"set/masks", "set/masks/crack/a_mask.png"},
                                                {"set", "set/crack/a_mask.png"}}));
  const DataFolder data;
  data.image("set/crack/a.jpg");
  cv::Mat mask = cv::Mat::zeros(50, 100, type);
  mask.setTo(value, to_mask(first_piece | second_piece, mask.size()));
  data.image(mask_name, mask);

  const std::vector<Sample> samples = data.samples(truth);
  REQUIRE(samples.size() == 1);
  CHECK(samples[0].marked);
  const std::vector<Mark> marks = samples[0].load().marks;
  REQUIRE(marks.size() == 2);
  CHECK(marks[0].region == first_piece);
  CHECK(marks[1].region == second_piece);
  CHECK(marks[1].class_name == "crack");
  CHECK_FALSE(marks[1].is_box);
}

TEST_CASE("masks that are missing or do not fit are not passed over") {
  const DataFolder data;
  for (const char* name : {"set/crack/a.png", "set/crack/b.png", "set/good/b.png"})
    data.image(name);
  data.image("truth/crack/a_mask.png", cv::Mat::ones(5, 5, CV_8U));

  SECTION("a defective image without one is not marked") {
    const std::vector<Sample> samples = data.samples("truth");
    CHECK_FALSE(samples[1].marked);
    CHECK(samples[2].marked);
  }
  SECTION("another size") {
    CHECK_THROWS_WITH(data.samples("truth")[0].load(), mentions("a_mask") && mentions("[5 x 5]"));
  }
  SECTION("a defect on a good image") {
    data.image("truth/good/b_mask.png", cv::Mat::ones(50, 100, CV_8U));
    CHECK_THROWS_WITH(data.samples("truth")[2].load(), mentions("filed as good"));
  }
  SECTION("a JPEG") {
    data.image("truth/crack/b_mask.jpg");
    CHECK_THROWS_WITH(data.samples("truth")[1].load(), mentions("save it as PNG"));
  }
  SECTION("one mask for two images") {
    data.image("truth/b_mask.png");
    CHECK_THROWS_WITH(data.samples("truth"), mentions("could belong to"));
  }
  SECTION("two masks for one image") {
    data.image("truth/crack/a.png");
    CHECK_THROWS_WITH(data.samples("truth"), mentions("keep one"));
  }
  SECTION("the wrong folder") {
    data.image("other/z_mask.png");
    CHECK_THROWS_WITH(data.samples("other"), mentions("no mask"));
    CHECK_THROWS_AS(data.samples("none"), FileError);
  }
}

TEST_CASE("Pascal VOC boxes count from one and include both ends") {
  const DataFolder data;
  data.image("set/crack/a.png");
  data.file("boxes/a.xml", voc_file("11"));
  const std::vector<Mark> marks = data.samples("boxes").at(0).load().marks;
  REQUIRE(marks.size() == 1);
  CHECK(marks[0].region == first_piece);
  CHECK(marks[0].class_name == "a&b");
  CHECK(marks[0].is_box);

  const auto [bytes, cause] =
      GENERATE(table<std::string, std::string>({{voc_file("11,5"), "xmin must be a number"},
                                                {voc_file("31"), "ends before it starts"},
                                                {voc_file("11", 200), "[200 x 50]"},
                                                {voc_file("11").substr(0, 90), "bad XML"},
                                                {"<annotations/>", "not Pascal VOC"}}));
  data.file("boxes/a.xml", bytes);
  CHECK_THROWS_WITH(data.samples("boxes").at(0).load(), mentions("a.xml") && mentions(cause));
}

TEST_CASE("YOLO labels are read as Windows saves them") {
  const DataFolder data;
  data.file(GENERATE("classes.txt", "set/classes.txt", "set/labels/classes.txt"),
            "\xef\xbb\xbfknot\r\nresin pocket \r\nOK\r\n\r\n");
  for (const char* name : {"a.JPG", "b.png", "c.png", "d.png"})
    data.image(text("set/images/", name));
  data.file("set/labels/a.txt",
            "\xef\xbb\xbf"
            "1 0.2 0.05 0.2 0.1\r\n\r\n0\t1.0 1  2e-1 .4\r\n0 0.5 0.5 0.001 0.001");
  data.file("set/labels/b.txt", "");
  data.file("set/labels/c.txt", "2 0.5 0.5 1 1\n");

  const std::vector<Sample> samples = data.samples();
  REQUIRE(labels_of(samples) == std::vector<std::string>{"resin pocket", "good", "good", "good"});
  const std::vector<Mark> marks = samples[0].load().marks;
  REQUIRE(marks.size() == 3);
  CHECK(marks[0].region == first_piece);
  CHECK(marks[1].region == second_piece);
  CHECK(marks[1].class_name == "knot");
  CHECK(marks[2].region.area_px() == 1);
  CHECK(samples[3].load().marks.empty());
}

TEST_CASE("YOLO labels that are unclear name the file and the cause") {
  const DataFolder data;
  data.image("set/images/a.png");
  data.file("set/labels/a.txt", "");
  CHECK_THROWS_WITH(data.samples(), mentions("no classes.txt"));
  data.file("set/classes.txt", "knot\n");
  CHECK_THROWS_WITH(data.samples("set/labels"), mentions("of its own"));

  const auto [name, bytes, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"labels/a.txt", "\n1 0.5 0.5 0.1 0.1", "line 2: class 1"},
       {"labels/a.txt", "0 0,5 0,5 0,1 0,1", "'0,5'"},
       {"labels/a.txt", "0 50 25 10 10", "not a share"},
       {"labels/a.txt", "0 nan 0.5 0.1 0.1", "'nan'"},
       {"labels/a.txt", "0 0.1 0.1 0.2 0.1 0.2 0.2", "there are 7"},
       {"labels/a.png.txt", "0 0.5 0.5 0.1 0.1", "no image of this name"},
       {"classes.txt", std::string{"\xff\xfek\0", 4}, "UTF-8"},
       {"classes.txt", "knot\n\ncrack\n", "line 2 is empty"}}));
  data.file("set/" + name, bytes);
  CHECK_THROWS_WITH(data.samples(), mentions(name) && mentions(cause));
}

TEST_CASE("a folder of another layout says what is expected") {
  const DataFolder data;
  CHECK_THROWS_WITH(data.samples(), mentions("No such file"));
  data.file("set/good/notes.txt", "");
  CHECK_THROWS_WITH(data.samples(), mentions("no images"));
  data.image("set/train/good/a.png");
  CHECK_THROWS_WITH(data.samples(), mentions("train") && mentions("no class of defect"));
  data.image("set/a.png");
  CHECK_THROWS_WITH(data.samples(), mentions("a.png") && mentions("has no class"));
}

}  // namespace
}  // namespace blemish
