#include <utility>

#include "blemish/core/image.hpp"
#include "blemish/detect/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/surface.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

template <class Pixel>
void flatten_pixels(const Pixel* pixels, int width, int first_x, RowLighting lighting, float gain,
                    std::uint16_t* out) {
  for_each_vector<float>(width, [=]<class D>(D d, int x) HWY_ATTR {
    const auto column = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<float>(first_x + x)));
    const auto u =
        hn::Add(hn::Mul(column, hn::Set(d, lighting.x_scale)), hn::Set(d, lighting.x_offset));
    auto light = hn::Set(d, lighting.terms[4]);
    for (int k = 3; k >= 0; --k) light = hn::Add(hn::Mul(light, u), hn::Set(d, lighting.terms[k]));
    const auto flat = hn::Mul(hn::Sub(load_as(d, pixels + x), light), hn::Set(d, gain));
    constexpr float reach = flat_zero / 2.0F - 1;
    const auto whole = hn::NearestInt(hn::Clamp(flat, hn::Set(d, -reach), hn::Set(d, reach)));
    const hn::Rebind<std::uint16_t, D> words;
    hn::StoreU(hn::DemoteTo(words, hn::Add(whole, hn::Set(hn::RebindToSigned<D>{}, flat_zero))),
               words, out + x);
  });
}

void flatten(const cv::Mat& pixels, int first_x, const RowLighting& lighting, float gain,
             std::uint16_t* out) {
  visit_pixel_type(pixels, [&]<class Pixel>(Pixel) {
    flatten_pixels(pixels.ptr<Pixel>(), pixels.cols, first_x, lighting, gain, out);
  });
}

void subtract(const std::uint16_t* flat, const std::uint16_t* means, int width, std::int16_t* out) {
  for_each_vector<std::uint16_t>(width, [=]<class D>(D d, int x) HWY_ATTR {
    const hn::RebindToSigned<D> words;
    hn::StoreU(hn::BitCast(words, hn::Sub(hn::LoadU(d, flat + x), hn::LoadU(d, means + x))), words,
               out + x);
  });
}

using Words = Wide<std::int16_t>;

/// Writes the extremes of `count` responses for two cells side by side. `response(x, index)` gives
/// the responses that start at column `x`.
template <class Response>
HWY_INLINE void store_extremes(int left, int count, const Response& response, std::int16_t* out,
                               std::ptrdiff_t column_step) {
  const Words d;
  HWY_ALIGN std::array<std::array<std::int16_t, 2 * cell_side>, 2> extremes;
  for (int x = 0; x < 2 * cell_side; x += static_cast<int>(hn::Lanes(d))) {
    auto low = hn::Zero(d);
    auto high = hn::Zero(d);
    for (int index = 0; index < count; ++index) {
      const auto value = response(left + x, index);
      low = hn::Min(low, value);
      high = hn::Max(high, value);
    }
    hn::Store(hn::SaturatedSub(hn::Zero(d), low), d, &extremes[0][x]);
    hn::Store(high, d, &extremes[1][x]);
  }
  const hn::CappedTag<std::int16_t, cell_side> cell;
  for (int column = 0; column < 2; ++column) {
    for (int side = 0; side < 2; ++side) {
      auto most = hn::Zero(cell);
      for (int x = 0; x < cell_side; x += static_cast<int>(hn::Lanes(cell))) {
        most = hn::Max(most, hn::Load(cell, &extremes[side][column * cell_side + x]));
      }
      out[column * column_step + side] = hn::GetLane(hn::MaxOfLanes(cell, most));
    }
  }
}

void spot_extremes(const cv::Mat1s& residuals, CellOutput out) {
  const Words d;
  const cv::Rect cells = grown(bounds(residuals), -residual_margin);
  const auto step = static_cast<std::ptrdiff_t>(residuals.step1());
  for (int row = 0; row < cells.height / cell_side; ++row) {
    const std::int16_t* const top = &residuals(cells.y + row * cell_side, cells.x);
    const auto pixel = [=](int x, int y) HWY_ATTR { return hn::LoadU(d, top + y * step + x); };
    const auto three = [=](int x, int y) HWY_ATTR {
      return hn::SaturatedAdd(hn::SaturatedAdd(pixel(x - 1, y), pixel(x, y)), pixel(x + 1, y));
    };
    const auto nine = [=](int x, int y) HWY_ATTR {
      return hn::SaturatedAdd(hn::SaturatedAdd(three(x, y - 1), three(x, y)), three(x, y + 1));
    };
    for (int x = 0; x < cells.width; x += 2 * cell_side) {
      std::int16_t* const cell = out.first + row * out.row_step + x / cell_side * out.column_step;
      store_extremes(x, cell_side, pixel, cell, out.column_step);
      store_extremes(x, cell_side, nine, cell + 2, out.column_step);
    }
  }
}

/// Sums along the lines through a band of `cell_side` rows. Row `cell_side - 1 + drift` of `sums`
/// holds those that start at x and end at x + drift.
HWY_INLINE void sum_band(const cv::Mat1s& band, cv::Mat1s& sums, cv::Mat1s& spare) {
  const Words d;
  const cv::Mat1s* halves = &band;
  for (int half = 1; half < cell_side; half *= 2) {
    cv::Mat1s& wholes = halves == &spare ? sums : spare;
    const int drifts = 2 * half - 1;
    for (int pair = 0, row = 0; pair < cell_side / half; pair += 2) {
      for (int drift = -drifts; drift <= drifts; ++drift) {
        const int upper = pair * drifts + half - 1 + drift / 2;
        const std::int16_t* const first = (*halves)[upper];
        const std::int16_t* const second = (*halves)[upper + drifts] + (drift - drift / 2);
        std::int16_t* const whole = wholes[row++];
        for (int x = cell_side, end = band.cols - cell_side; x < end;
             x += static_cast<int>(hn::Lanes(d))) {
          hn::StoreU(hn::SaturatedAdd(hn::LoadU(d, first + x), hn::LoadU(d, second + x)), d,
                     whole + x);
        }
      }
    }
    halves = &wholes;
  }
}

void line_extremes(const cv::Mat1s& residuals, CellOutput out) {
  const Words d;
  const cv::Rect cells = grown(bounds(residuals), -residual_margin);
  // Rows start so that the first column that `sum_band` writes is aligned.
  const cv::Mat1s storage(3 * line_length, residuals.cols + 2 * cell_side, std::int16_t{});
  const auto buffer = [&](int index) {
    return storage({cell_side, index * line_length, residuals.cols, line_length});
  };
  cv::Mat1s upper = buffer(0);
  cv::Mat1s lower = buffer(1);
  cv::Mat1s spare = buffer(2);
  const auto step = static_cast<std::ptrdiff_t>(storage.step1());
  for (int row = -1; row < cells.height / cell_side; ++row) {
    std::swap(upper, lower);
    const int top = cells.y + row * cell_side + cell_side / 2;
    sum_band(residuals.rowRange(top, top + cell_side), lower, spare);
    if (row < 0) continue;
    const std::int16_t* const above = &upper(cell_side - 1, cells.x);
    const std::int16_t* const below = &lower(cell_side - 1, cells.x);
    for (int fan = 0; fan < line_fans; ++fan) {
      const auto line = [=](int x, int index) HWY_ATTR {
        const int drift = std::max(fan * 8 + index - line_length, 1 - line_length);
        const std::ptrdiff_t at = drift / 2 * step + x;
        return hn::SaturatedAdd(hn::LoadU(d, above + at - (drift - drift / 2)),
                                hn::LoadU(d, below + at));
      };
      for (int x = 0; x < cells.width; x += 2 * cell_side) {
        store_extremes(x, 8, line,
                       out.first + row * out.row_step + x / cell_side * out.column_step + 2 * fan,
                       out.column_step);
      }
    }
  }
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(flatten);
HWY_EXPORT(subtract);
HWY_EXPORT(spot_extremes);
HWY_EXPORT(line_extremes);

void flatten(const cv::Mat& pixels, int first_x, const RowLighting& lighting, float gain,
             std::uint16_t* out) {
  HWY_DYNAMIC_DISPATCH(flatten)(pixels, first_x, lighting, gain, out);
}

void subtract(const std::uint16_t* flat, const std::uint16_t* means, int width, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(subtract)(flat, means, width, out);
}

void spot_extremes(const cv::Mat1s& residuals, CellOutput out) {
  HWY_DYNAMIC_DISPATCH(spot_extremes)(residuals, out);
}

void line_extremes(const cv::Mat1s& residuals, CellOutput out) {
  HWY_DYNAMIC_DISPATCH(line_extremes)(residuals, out);
}

}  // namespace blemish::kernels
#endif
