// Swatches, and the distribution of D. It uses what page.js declares before it calls any of this.

const grades = { none: "pass", slight: "uninspectable", large: "fail" }; // By their colours.

const swatch = (label, rgb, lab) =>
  html("figure", {},
    html("span", { class: "swatch", style: `background:rgb(${rgb.join(" ")})` }),
    html("figcaption", {}, label, html("br", {}), html("small", {}, lab.map((value) => fixed(value, 1)).join(" "))));

function shadeFacts({ shade }) {
  const way = (value, more, less) => `${fixed(Math.abs(value), 2)} ${value < 0 ? less : more}`;
  const lines = [
    `D ${fixed(shade.d, 2)}, from colour ${fixed(shade.dc, 2)} and texture ${fixed(shade.dt, 2)}`,
    [way(shade.lighter, "lighter", "darker"), way(shade.redder, "redder", "greener"),
      way(shade.yellower, "yellower", "bluer")].join(", "),
    `unevenness ${fixed(shade.unevenness, 2)}`,
    "lot" in shade && (shade.lot === null ? shade.lot_reason : `lot ${shade.lot}`),
  ];
  return html("div", { class: "shade" },
    swatch(`${shade.product}`, shade.master_rgb, shade.master_lab), swatch("this tile", shade.rgb, shade.lab),
    html("div", {}, lines.filter(Boolean).map((line) => html("div", {}, line))));
}

/** The last bin also holds all beyond it. */
function shadeChart(product, tiles) {
  const { slight_limit: slight, large_limit: large, noise_floor: noise } = tiles[0].shade;
  const count = 60;
  const top = Math.min(4 * large, tiles.reduce((most, tile) => Math.max(most, 1.05 * tile.shade.d), 1.5 * large));
  const bins = Array.from({ length: count }, () => ({ none: 0, slight: 0, large: 0 }));
  for (const tile of tiles) ++bins[Math.min(Math.floor((count * tile.shade.d) / top), count - 1)][tile.label];

  const floor = 110;
  const x = (d) => 25 + (1150 * d) / top;
  const unit = 88 / Math.max(...bins.map((bin) => sum(Object.values(bin))));
  const bars = bins.flatMap((bin, index) => {
    let y = floor;
    return Object.entries(bin).filter(([, tally]) => tally > 0).map(([grade, tally]) => svg("rect",
      { class: grades[grade], x: x((index * top) / count) + 1, width: 1150 / count - 2, y: (y -= tally * unit), height: tally * unit },
      svg("title", {}, `${tally} ${grade}`)));
  });
  const limit = (name, d) => d > top ? [] : [
    svg("line", { class: "limit", x1: x(d), x2: x(d), y1: 15, y2: floor }),
    svg("text", { class: "limit", x: x(d), y: 11 }, `${name} ${brief(d)}`)];
  const step = top > 5 ? 2 ** Math.ceil(Math.log2(top / 10)) : 0.25;
  const ticks = Array.from({ length: Math.floor(top / step) + 1 },
    (_, index) => svg("text", { x: x(index * step), y: floor + 15 }, brief(index * step)));
  const tallies = Object.entries(grades).map(([grade, tone]) =>
    html("span", { class: tone }, `${tiles.filter((tile) => tile.label === grade).length} ${grade}`));
  return html("div", {},
    html("h3", {}, product),
    svg("svg", { viewBox: "0 0 1200 130", role: "img", "aria-label": "Histogram of D" },
      bars, ticks, svg("line", { x1: x(0), x2: x(top), y1: floor, y2: floor }), limit("slight", slight), limit("large", large)),
    html("p", { class: "key" }, tallies, `The noise floor is ${fixed(noise, 2)}.`));
}

function showShades() {
  const products = new Map();
  for (const image of images.filter(({ shade }) => shade)) {
    if (!products.has(image.shade.product)) products.set(image.shade.product, []);
    products.get(image.shade.product).push(image);
  }
  const names = [...products.keys()].sort();
  fill(byId("shades"), {}, names.map((name) => shadeChart(name, products.get(name)))).hidden = names.length === 0;
}
