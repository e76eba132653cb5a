#include "blemish/color/delta_e_map.hpp"
#include "support/simd.hpp"

using namespace blemish;

namespace {

Lab as_lab(const cv::Vec3f& pixel) { return {pixel[0], pixel[1], pixel[2]}; }

/// Pairs far apart, close together, near grey, exactly grey and equal.
std::pair<cv::Mat3f, cv::Mat3f> random_pairs() {
  cv::RNG random{5};
  const auto draw = [&](const cv::Scalar& low, const cv::Scalar& high) {
    cv::Mat3f colors(40, 1031);
    random.fill(colors, cv::RNG::UNIFORM, low, high);
    return colors;
  };
  const cv::Mat3f any = draw({0, -128, -128}, {100, 128, 128});
  const cv::Mat3f dull = draw({0, -3, -3}, {100, 3, 3});
  const cv::Mat3f grey = draw({0, 0, 0}, {100, 0, 0});
  const cv::Mat3f near = any + draw({-2, -2, -2}, {2, 2, 2});
  std::pair<cv::Mat3f, cv::Mat3f> pairs;
  cv::vconcat(std::vector<cv::Mat>{any, any, dull, grey, dull, grey, any}, pairs.first);
  cv::vconcat(std::vector<cv::Mat>{draw({0, -128, -128}, {100, 128, 128}), near,
                                   draw({0, -9, -9}, {100, 9, 9}), any, grey, grey, any},
              pairs.second);
  return pairs;
}

/// Checks a formula's map against its double-precision form, where `smooth` holds.
template <class Formula, class Smooth>
void check_map(const Formula& formula, const Smooth& smooth) {
  const auto pairs = random_pairs();
  cv::Mat1f expected(pairs.first.size());
  cv::Mat1b judged(expected.size());
  for (int i = 0; i < expected.size().area(); ++i) {
    expected(i) = formula(as_lab(pairs.first(i)), as_lab(pairs.second(i)));
    judged(i) = smooth(as_lab(pairs.first(i)), as_lab(pairs.second(i))) ? 1 : 0;
  }
  REQUIRE(cv::mean(judged)[0] > 0.999);
  on_every_target([&] {
    const cv::Mat1f map = formula(pairs.first, pairs.second);
    CHECK(cv::checkRange(map));
    CHECK(cv::norm(map, expected, cv::NORM_INF, judged) < 0.001);
    cv::Mat3f broken = pairs.second.row(0).clone();
    for (int channel = 0; channel < 3; ++channel) broken(channel)[channel] = std::nanf("");
    const cv::Mat1f spoilt = formula(pairs.first.row(0), broken);
    for (int x = 0; x < 4; ++x) CHECK(std::isnan(spoilt(x)) == (x < 3));
  });
}

}  // namespace

TEST_CASE("CIEDE2000 gives the published table") {
  struct Pair {
    Lab one;
    Lab two;
    double difference;
  };
  // Sharma, Wu and Dalal 2005, "The CIEDE2000 Color-Difference Formula: Implementation Notes".
  const std::vector<Pair> table{
      {{50, 2.6772, -79.7751}, {50, 0, -82.7485}, 2.0425},
      {{50, 3.1571, -77.2803}, {50, 0, -82.7485}, 2.8615},
      {{50, 2.8361, -74.02}, {50, 0, -82.7485}, 3.4412},
      {{50, -1.3802, -84.2814}, {50, 0, -82.7485}, 1},
      {{50, -1.1848, -84.8006}, {50, 0, -82.7485}, 1},
      {{50, -0.9009, -85.5211}, {50, 0, -82.7485}, 1},
      {{50, 0, 0}, {50, -1, 2}, 2.3669},
      {{50, -1, 2}, {50, 0, 0}, 2.3669},
      {{50, 2.49, -0.001}, {50, -2.49, 0.0009}, 7.1792},
      {{50, 2.49, -0.001}, {50, -2.49, 0.001}, 7.1792},
      {{50, 2.49, -0.001}, {50, -2.49, 0.0011}, 7.2195},
      {{50, 2.49, -0.001}, {50, -2.49, 0.0012}, 7.2195},
      {{50, -0.001, 2.49}, {50, 0.0009, -2.49}, 4.8045},
      {{50, -0.001, 2.49}, {50, 0.001, -2.49}, 4.8045},
      {{50, -0.001, 2.49}, {50, 0.0011, -2.49}, 4.7461},
      {{50, 2.5, 0}, {50, 0, -2.5}, 4.3065},
      {{50, 2.5, 0}, {73, 25, -18}, 27.1492},
      {{50, 2.5, 0}, {61, -5, 29}, 22.8977},
      {{50, 2.5, 0}, {56, -27, -3}, 31.903},
      {{50, 2.5, 0}, {58, 24, 15}, 19.4535},
      {{50, 2.5, 0}, {50, 3.1736, 0.5854}, 1},
      {{50, 2.5, 0}, {50, 3.2972, 0}, 1},
      {{50, 2.5, 0}, {50, 1.8634, 0.5757}, 1},
      {{50, 2.5, 0}, {50, 3.2592, 0.335}, 1},
      {{60.2574, -34.0099, 36.2677}, {60.4626, -34.1751, 39.4387}, 1.2644},
      {{63.0109, -31.0961, -5.8663}, {62.8187, -29.7946, -4.0864}, 1.263},
      {{61.2901, 3.7196, -5.3901}, {61.4292, 2.248, -4.962}, 1.8731},
      {{35.0831, -44.1164, 3.7933}, {35.0232, -40.0716, 1.5901}, 1.8645},
      {{22.7233, 20.0904, -46.694}, {23.0331, 14.973, -42.5619}, 2.0373},
      {{36.4612, 47.858, 18.3852}, {36.2715, 50.5065, 21.2231}, 1.4146},  // NOLINT(*-std-numbers)
      {{90.8027, -2.0831, 1.441}, {91.1528, -1.6435, 0.0447}, 1.4441},
      {{90.9257, -0.5406, -0.9208}, {88.6381, -0.8985, -0.7239}, 1.5381},
      {{6.7747, -0.2908, -2.4247}, {5.8714, -0.0985, -2.2286}, 0.6377},
      {{2.0776, 0.0795, -1.135}, {0.9033, -0.0636, -0.5514}, 0.9082},
  };
  REQUIRE(table.size() == 34);
  for (const auto& [one, two, difference] : table) {
    CHECK(delta_e_2000(one, two) == Approx(difference).epsilon(0).margin(1e-4));
    CHECK(delta_e_2000(two, one) == Approx(difference).epsilon(0).margin(1e-4));
  }
}

TEST_CASE("CMC and CIE94 weigh by the reference") {
  const Lab one{60, 2, 8};
  const Lab two{61, 2.5, 10};
  CHECK(delta_e_cmc(one, two, {.lightness = 1.5}) == Approx(1.9349).margin(1e-4));
  CHECK(delta_e_cmc(two, one, {.lightness = 1.5}) == Approx(1.7817).margin(1e-4));
  CHECK(delta_e_94({50, 20, 0}, Lab{50, 30, 0}) == Approx(10 / 1.9));
  CHECK(delta_e_94({50, 30, 0}, Lab{50, 20, 0}) == Approx(10 / 2.35));
  CHECK(delta_e_94({50, 20, 0}, Lab{50, -20, 0}) == Approx(40 / 1.3));
  CHECK(delta_e_76({50, 1, 1}, Lab{52, 4, 7}) == Approx(7));
  CHECK(delta_e_2000({49, 0, 0}, Lab{51, 0, 0}, {.lightness = 2}) == Approx(1));
}

TEST_CASE("Maps are within 0.001 of double precision") {
  const auto always = [](const Lab&, const Lab&) { return true; };
  const auto not_opposite = [](const Lab& one, const Lab& two) {
    return chroma(one) * chroma(two) == 0 ||
           std::abs(std::abs(hue_degrees(one) - hue_degrees(two)) - 180) > 0.001;
  };
  check_map([](const auto& r, const auto& s) { return delta_e_76(r, s); }, always);
  check_map(
      [](const auto& r, const auto& s) {
        return delta_e_94(r, s, {2, 0.048, 0.014});
      },
      always);
  check_map([](const auto& r, const auto& s) { return delta_e_cmc(r, s, {1.5, 1.1}); }, always);
  check_map([](const auto& r, const auto& s) { return delta_e_2000(r, s); }, not_opposite);
  check_map(
      [](const auto& r, const auto& s) {
        return delta_e_2000(r, s, {2, 1.5, 1.2});
      },
      not_opposite);
}

TEST_CASE("One colour serves as a reference image, and bad images are refused") {
  const cv::Mat3f sample = random_pairs().second(cv::Rect{3, 1, 777, 9});
  const cv::Mat3f flat(sample.size(), {60, 2, -8});
  CHECK(cv::norm(delta_e_cmc(Lab{60, 2, -8}, sample), delta_e_cmc(flat, sample)) == 0);
  CHECK_THROWS_WITH(delta_e_2000(flat.row(0), sample), mentions("777x1"));
  CHECK_THROWS_WITH(delta_e_2000(Lab{}, cv::Mat3b(4, 4)), mentions("float L*a*b*"));
}
