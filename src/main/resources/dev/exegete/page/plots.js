// Measured against modelled, on a logarithmic scale that reaches zero.
const PLOT = { width: 306, height: 240, left: 46, bottom: 34, margin: 8 };
const TICKS = [0, 0.5, 1, 2, 4, 10, 30, 100, 1000, 10000, 100000];
const PAINT_ORDER = ["possible", "match", "accepted", "mismatch"];

/** Figures that fall on one spot are drawn once, larger. */
function plotSpots(quantity) {
  const scale = (value) => Math.log(value + 0.25) - Math.log(0.25);
  const points = report.opcodes.flatMap((opcode) =>
    opcode.comparisons
      .filter((each) => each.subject.quantity === quantity && PAINT_ORDER.includes(each.verdict))
      .map((each) => ({ opcode, each, value: nearest(each) })),
  );
  // A few instructions that leave the core would squeeze all others into a corner, so they sit on the edge.
  const sizes = Float64Array.from(points, ({ each, value }) => Math.max(each.model, value)).sort();
  const most = 1.5 * Math.max(2, sizes[Math.floor(0.995 * sizes.length)] ?? 0);
  const share = (value) => scale(Math.min(value, most)) / scale(most);
  const x = (value) => PLOT.left + share(value) * (PLOT.width - PLOT.left - PLOT.margin);
  const y = (value) => PLOT.height - PLOT.bottom - share(value) * (PLOT.height - PLOT.bottom - PLOT.margin);
  const spots = new Map();
  for (const { opcode, each, value } of points) {
    const key = `${Math.round(x(each.model) / 2)} ${Math.round(y(value) / 2)} ${each.verdict}`;
    if (!spots.has(key)) spots.set(key, { x: x(each.model), y: y(value), opcode, each, figures: 0 });
    spots.get(key).figures++;
  }
  const order = (spot) => PAINT_ORDER.indexOf(spot.each.verdict);
  return { x, y, most, spots: [...spots.values()].sort((a, b) => order(a) - order(b)) };
}

function paint(canvas, { x, y, most, spots }) {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const sharpness = Math.max(2, devicePixelRatio);
  Object.assign(canvas, { width: PLOT.width * sharpness, height: PLOT.height * sharpness });
  const pen = canvas.getContext("2d");
  pen.scale(sharpness, sharpness);
  const line = (x1, y1, x2, y2) => pen.stroke(new Path2D(`M${x1} ${y1}L${x2} ${y2}`));
  Object.assign(pen, { font: "11px system-ui", fillStyle: colour("quiet"), strokeStyle: colour("line"), textBaseline: "middle" });
  for (const tick of TICKS.filter((each) => each <= most)) {
    line(x(tick), y(0), x(tick), y(most));
    line(x(0), y(tick), x(most), y(tick));
    pen.textAlign = "right";
    pen.fillText(tick, x(0) - 7, y(tick));
    pen.textAlign = "center";
    pen.fillText(tick, x(tick), y(0) + 13);
  }
  pen.fillText("model", (x(0) + x(most)) / 2, PLOT.height - 6);
  pen.rotate(-Math.PI / 2);
  pen.fillText("measured", -(y(0) + y(most)) / 2, 7);
  pen.rotate(Math.PI / 2);
  pen.strokeStyle = colour("model");
  line(x(0), y(0), x(most), y(most));
  pen.globalAlpha = 0.65;
  for (const spot of spots) {
    pen.fillStyle = colour(spot.each.verdict);
    pen.beginPath();
    pen.arc(spot.x, spot.y, 1.6 + 0.65 * Math.log(spot.figures), 0, 2 * Math.PI);
    pen.fill();
  }
}

function plot(quantity) {
  const layout = plotSpots(quantity);
  const canvas = el("canvas", { role: "img", ariaLabel: `${QUANTITIES[quantity]}, measured against modelled` });
  const under = (event) => {
    const distance = (spot) => Math.hypot(spot.x - event.offsetX, spot.y - event.offsetY);
    return layout.spots.filter((spot) => distance(spot) < 7).sort((a, b) => distance(a) - distance(b))[0];
  };
  canvas.onmousemove = (event) => {
    const spot = under(event);
    canvas.style.cursor = spot ? "pointer" : "";
    canvas.title = spot
      ? `${spot.opcode.name}: measured ${figure(spot.each.measured)}, model ${cycles(spot.each.model)}` +
        (spot.figures > 1 ? `, and ${spot.figures - 1} more` : "")
      : "";
  };
  canvas.onclick = (event) => {
    const spot = under(event);
    if (spot) location.hash = address({ opcode: spot.opcode.name });
  };
  paint(canvas, layout);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => paint(canvas, layout));
  return styled("div", "card", el("h2", {}, QUANTITIES[quantity]), canvas);
}
