// Plots of a value over time.

import { drawing, ticks } from "./common.js";

export function gridLine({ pen, colour }, [x0, y0], [x1, y1], name = "line") {
  pen.fillStyle = colour(name);
  pen.fillRect(Math.floor(x0), Math.floor(y0), Math.max(x1 - x0, 1), Math.max(y1 - y0, 1));
}

export function drawProgress(canvas, progress, seconds) {
  drawing(canvas, (sheet) => {
    const { pen, width, height, colour } = sheet;
    const [left, right, top, bottom] = [44, width - 16, 8, height - 20];
    const [last, most] = progress.at(-1);
    const end = Math.max(seconds, last) || 1;
    const x = (time) => left + ((right - left) * time) / end;
    const y = (count) => bottom - ((bottom - top) * count) / (most || 1);
    const label = (text, textAlign, ...where) => {
      Object.assign(pen, { fillStyle: colour("muted"), textAlign });
      pen.fillText(text.toLocaleString("en", { maximumFractionDigits: 6 }), ...where);
    };
    for (const count of ticks(0, most, 5, 1)) {
      gridLine(sheet, [left, y(count)], [right, y(count)]);
      label(count, "right", left - 6, y(count));
    }
    for (const time of ticks(0, end, width / 70)) label(time, "center", x(time), bottom + 12);
    const rises = progress.map(([time, count]) => `H${x(time)}V${y(count)}`).join("");
    const line = `M${left} ${bottom}${rises}H${right}`;
    Object.assign(pen, {
      strokeStyle: colour("accent"),
      fillStyle: colour("accent"),
      lineWidth: 2,
    });
    pen.stroke(new Path2D(line));
    pen.globalAlpha = 0.12;
    pen.fill(new Path2D(`${line}V${bottom}z`));
  });
}
