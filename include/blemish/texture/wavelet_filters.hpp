#pragma once

#include <string>
#include <vector>

#include "blemish/core/error.hpp"

namespace blemish {

/// Orthogonal wavelets from Daubechies, Ten Lectures on Wavelets (1992): her extremal-phase family
/// and the least asymmetric one, the symlets. Number n has n vanishing moments and 2n taps. Symlets
/// 2 and 3 are db2 and db3.
enum class Wavelet { haar, db2, db3, db4, db5, db6, db7, db8, sym4, sym5, sym6, sym7, sym8 };

/// In the order of `Wavelet`.
[[nodiscard]] inline std::vector<std::string> wavelet_names() {
  return {"haar", "db2",  "db3",  "db4",  "db5",  "db6", "db7",
          "db8",  "sym4", "sym5", "sym6", "sym7", "sym8"};
}

/// The scaling filter h, whose taps sum to sqrt(2), and its mirror g(i) = (-1)^i h(taps - 1 - i).
struct WaveletFilters {
  std::vector<float> low;
  std::vector<float> high;

  [[nodiscard]] int taps() const { return static_cast<int>(low.size()); }
};

[[nodiscard]] inline WaveletFilters wavelet_filters(Wavelet wavelet) {
  // NOLINTBEGIN(modernize-use-std-numbers): taps that happen to lie near a famous constant.
  static const std::vector<std::vector<double>> scaling{
      {0.7071067812, 0.7071067812},
      {0.4829629131, 0.8365163037, 0.224143868, -0.1294095226},
      {0.332670553, 0.8068915093, 0.4598775021, -0.13501102, -0.08544127388, 0.03522629189},
      {0.2303778133, 0.7148465706, 0.6308807679, -0.02798376942, -0.1870348117, 0.03084138184,
       0.03288301167, -0.01059740179},
      {0.160102398, 0.6038292698, 0.7243085284, 0.1384281459, -0.2422948871, -0.03224486958,
       0.07757149384, -0.006241490213, -0.012580752, 0.003335725285},
      {0.1115407434, 0.4946238904, 0.751133908, 0.3152503517, -0.226264694, -0.1297668676,
       0.09750160559, 0.02752286553, -0.03158203932, 0.0005538422012, 0.004777257511,
       -0.001077301085},
      {0.07785205409, 0.3965393195, 0.7291320908, 0.4697822874, -0.1439060039, -0.224036185,
       0.07130921927, 0.08061260915, -0.03802993694, -0.01657454163, 0.01255099856, 0.0004295779729,
       -0.001801640704, 0.0003537138},
      {0.05441584224, 0.3128715909, 0.6756307363, 0.5853546837, -0.01582910526, -0.284015543,
       0.0004724845739, 0.1287474266, -0.017369301, -0.04408825393, 0.01398102792, 0.008746094047,
       -0.004870352993, -0.0003917403734, 0.0006754494065, -0.0001174767841},
      {0.0322231006, -0.01260396726, -0.09921954358, 0.2978577956, 0.8037387518, 0.4976186676,
       -0.02963552765, -0.07576571479},
      {0.01953888274, -0.02110183402, -0.1753280899, 0.01660210576, 0.6339789635, 0.7234076904,
       0.199397534, -0.0391342493, 0.02951949093, 0.02733306835},
      {-0.007800708325, 0.001767711864, 0.04472490177, -0.02106029251, -0.07263752279, 0.3379294217,
       0.787641141, 0.4910559419, -0.04831174259, -0.1179901111, 0.003490712084, 0.01540410933},
      {0.01026817671, 0.004010244872, -0.1078082377, -0.1400472404, 0.2886296318, 0.767764317,
       0.5361019171, 0.01744125509, -0.04955283494, 0.0678926935, 0.03051551317, -0.0126363034,
       -0.001047384889, 0.002681814568},
      {0.001889950333, -0.0003029205147, -0.01495225834, 0.003808752014, 0.04913717967,
       -0.02721902992, -0.05194583811, 0.3644418948, 0.7771857517, 0.4813596513, -0.06127335907,
       -0.1432942384, 0.007607487325, 0.03169508781, -0.0005421323318, -0.003382415951}};
  // NOLINTEND(modernize-use-std-numbers)
  const auto index = static_cast<std::size_t>(wavelet);
  require(index < scaling.size(), "there is no wavelet number ", index);
  const std::vector<double>& taps = scaling[index];
  WaveletFilters filters{{taps.begin(), taps.end()}, {taps.rbegin(), taps.rend()}};
  for (int i = 1; i < filters.taps(); i += 2) filters.high[i] = -filters.high[i];
  return filters;
}

}  // namespace blemish
