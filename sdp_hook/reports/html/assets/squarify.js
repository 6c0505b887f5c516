/** Splits a box among nodes, largest first, keeping the parts near square (Bruls et al., 2000). */
function squarify(nodes, box) {
  let { x, y, width, height } = box;
  const scale = (width * height) / nodes.reduce((sum, node) => sum + node.size, 0);
  const areas = nodes.map((node) => node.size * scale);
  const boxes = [];
  while (boxes.length < nodes.length) {
    const upright = width >= height;
    const side = upright ? height : width;
    const row = nextRow(areas, boxes.length, side);
    const depth = row.reduce((sum, area) => sum + area) / side;
    let offset = 0;
    for (const area of row) {
      const length = area / depth;
      boxes.push(
        upright
          ? { x, y: y + offset, width: depth, height: length }
          : { x: x + offset, y, width: length, height: depth },
      );
      offset += length;
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return boxes;
}

/** Takes areas for as long as that makes the row's most stretched part less so. */
function nextRow(areas, start, side) {
  let [end, total, best] = [start, 0, Infinity];
  while (end < areas.length) {
    total += areas[end];
    const squared = (total / side) ** 2;
    const stretch = Math.max(areas[start] / squared, squared / areas[end]);
    if (stretch > best) break;
    [end, best] = [end + 1, stretch];
  }
  return areas.slice(start, end);
}
