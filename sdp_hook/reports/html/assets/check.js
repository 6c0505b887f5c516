const OPEN_AT_FIRST = 10;
const LINE_CLASS = { "+": ".added", "-": ".removed", " ": "" };

function hunkView(file, hunk, index) {
  const lines = hunk.lines.map(([sign, line, text]) => {
    const first = line === file.line ? ".first" : "";
    return el(
      `div.line${LINE_CLASS[sign]}${first}`,
      { "data-gutter": `${line ?? ""} ${sign}` },
      text,
    );
  });
  return el(
    "details.hunk",
    index ? {} : { open: "" },
    el("summary", {}, hunk.function ?? "outside any function"),
    el("div.scroll", { tabindex: 0 }, lines),
    hunk.omitted && el("p", {}, `… ${count(hunk.omitted, "more added line")}`),
  );
}

function changeCard(file) {
  const churn = el(
    "span.churn",
    {},
    el("span", {}, `+${number(file.added)}`),
    ` −${number(file.deleted)}`,
  );
  const hunks =
    file.hunks.length &&
    el(
      "div",
      {},
      file.hunks.map((hunk, index) => hunkView(file, hunk, index)),
    );
  const card = el(
    "details.card",
    {},
    el(
      "summary",
      {},
      riskPill(file),
      placeLabel(file),
      file.test && el("small", {}, "test"),
      churn,
    ),
    el("div.change", {}, facts(file), hunks),
  );
  card.open = file.rank === 1 || (file.rank <= OPEN_AT_FIRST && file.level !== "low" && !file.test);
  return el("li", {}, card);
}

pager(byId("changes"), changeCard)(files);
