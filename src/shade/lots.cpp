#include "blemish/shade/lots.hpp"

#include <nlohmann/json.hpp>

#include "blemish/color/delta_e.hpp"
#include "blemish/core/files.hpp"

namespace blemish {
namespace {

constexpr std::string_view lots_format = "blemish lots";
constexpr int lots_version = 1;
constexpr std::uintmax_t largest_lots_file = 256 << 20;
constexpr int most_lots = 10'000;

/// Past so many, a lot's members stand for their neighbours, and it takes tiles more warily.
constexpr std::size_t most_members = 400;

}  // namespace

double lot_distance(const LotMember& a, const LotMember& b) {
  // Their product was taught anew in between, with other inks.
  if (a.texture.size() != b.texture.size()) return std::numeric_limits<double>::infinity();
  return delta_e_2000(a.color, b.color) + (a.texture.empty() ? 0 : cv::norm(a.texture, b.texture));
}

ShadeLots::ShadeLots(const LotOptions& options) { set_options(options); }

void ShadeLots::set_options(const LotOptions& options) {
  require(options.tolerance > 0 && std::isfinite(options.tolerance),
          "the tolerance of lots must be positive, but is ", options.tolerance);
  require(options.max_lots >= 1 && options.max_lots <= most_lots, "max_lots must be from 1 to ",
          most_lots, ", but is ", options.max_lots);
  require(lots_.empty() || options.tolerance >= options_.tolerance,
          "the lots so far were sorted to ", options_.tolerance,
          ", so they do not keep a tolerance of ", options.tolerance, "; start new ones");
  options_ = options;
}

std::optional<int> ShadeLots::assign(const Shade& tile) {
  const LotMember own{tile.difference.color, tile.difference.texture};
  require(lot_distance(own, own) == 0, "the tile's shade is not finite");
  Lot* best = nullptr;
  double least = options_.tolerance;
  for (Lot& lot : lots_) {
    if (lot.product != tile.product) continue;
    double furthest = 0;
    for (auto member = lot.members.begin(); member != lot.members.end() && furthest <= least;
         ++member) {
      furthest = std::max(furthest, lot_distance(*member, own) + member->reach);
    }
    if (furthest < least || (furthest == least && best == nullptr)) {
      best = &lot;
      least = furthest;
    }
  }
  if (best == nullptr) {
    if (count() >= options_.max_lots) return std::nullopt;
    best = &lots_.emplace_back(Lot{tile.product});
  }
  admit(*best, own);
  return static_cast<int>(best - lots_.data()) + 1;
}

void ShadeLots::admit(Lot& lot, const LotMember& tile) const {
  // Delta E00 keeps the triangle inequality only nearly.
  const auto reach_from = [&](const LotMember& member) { return 1.1 * lot_distance(member, tile); };
  const auto nearest = std::ranges::min_element(lot.members, {}, reach_from);
  if (lot.members.empty() ||
      (reach_from(*nearest) > options_.tolerance / 50 && lot.members.size() < most_members)) {
    lot.members.push_back(tile);
  } else {
    nearest->reach = std::max(nearest->reach, reach_from(*nearest));
  }
}

ShadeLots ShadeLots::load(const std::filesystem::path& path) {
  const std::string file = read_file(path, largest_lots_file);
  try {
    const auto stored = nlohmann::json::parse(file);
    require(stored.is_object() && stored.value("format", "") == lots_format,
            "it holds no shade lots");
    const int version = stored.at("version").get<int>();
    require(version == lots_version, "it has format ", version,
            ", and this version of Blemish reads format ", lots_version);
    ShadeLots lots{{stored.at("tolerance").get<double>(), stored.at("max_lots").get<int>()}};
    for (const nlohmann::json& entry :
         stored.at("lots").get_ref<const nlohmann::json::array_t&>()) {
      Lot& lot = lots.lots_.emplace_back(Lot{entry.at("product").get<std::string>()});
      for (const nlohmann::json& member : entry.at("members")) {
        const auto [l, a, b] = member.at("lab").get<std::array<double, 3>>();
        lot.members.push_back({{l, a, b},
                               member.at("texture").get<std::vector<float>>(),
                               member.at("reach").get<double>()});
        require(lot.members.back().reach >= 0, "a member's reach is negative");
      }
      require(entry.at("number").get<int>() == lots.count() && !lot.members.empty(), "lot ",
              lots.count(), " is missing or empty");
    }
    return lots;
  } catch (const std::exception& failure) {
    throw FileError(text("cannot load ", utf8(path), ": ", failure.what()));
  }
}

void ShadeLots::save(const std::filesystem::path& path) const {
  using Tree = nlohmann::ordered_json;
  Tree lots = Tree::array();
  for (const Lot& lot : lots_) {
    Tree members;
    for (const auto& [color, texture, reach] : lot.members) {
      members.push_back(
          {{"lab", {color.l, color.a, color.b}}, {"texture", texture}, {"reach", reach}});
    }
    lots.push_back(
        {{"number", lots.size() + 1}, {"product", lot.product}, {"members", std::move(members)}});
  }
  const Tree stored{{"format", lots_format},
                    {"version", lots_version},
                    {"tolerance", options_.tolerance},
                    {"max_lots", options_.max_lots},
                    {"lots", std::move(lots)}};
  const std::string file = stored.dump();
  require<FileError>(file.size() <= largest_lots_file, "cannot write ", utf8(path),
                     ": the lots take more than ", largest_lots_file, " bytes; start new ones");
  replace_file(path, file);
}

}  // namespace blemish
