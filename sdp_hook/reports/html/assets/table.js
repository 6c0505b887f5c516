const fixes = (file) => file.past?.fixes ?? 0;
const changes = (file) => file.past?.changes ?? 0;
const hasHistory = files.some((file) => file.past);

const COLUMNS = [
  { title: "#", spec: ".number.muted.wide", key: (file) => file.rank, ascending: true },
  { title: "Risk", spec: "", key: (file) => file.risk, draw: riskPill },
  { title: "File", spec: ".file", key: (file) => file.path, ascending: true, draw: fileCell },
  { title: "Lines", spec: ".number", key: (file) => file.lines },
  hasHistory && { title: "Fixes", spec: ".number.wide", key: fixes },
  hasHistory && { title: "Changes", spec: ".number.wide", key: changes },
  {
    title: "Faults",
    spec: ".number.wide",
    key: (file) => file.faults,
    draw: (file) => file.faults.toFixed(1),
  },
  {
    title: "Defective",
    spec: ".wide",
    key: (file) => file.defective,
    draw: (file) => (file.defective ? "yes" : "no"),
  },
].filter(Boolean);

function fileCell(file) {
  const label = pathLabel(file, file.test && " test");
  return [el("button", { "aria-haspopup": "dialog" }, label), el("p", {}, file.reasons[0])];
}

/** Draws the sortable table, and returns a function that sets its files. */
function fileTable(table, open) {
  let [rows, sorted, ascending] = [[], COLUMNS[0], true];
  const cell = (file, { spec, draw, key }) =>
    el(`td${spec}`, {}, draw ? draw(file) : number(key(file)));
  const row = (file) =>
    el(
      "tr",
      { click: () => open(file) },
      COLUMNS.map((column) => cell(file, column)),
    );
  const show = pager(table.tBodies[0], row);
  const headers = COLUMNS.map((column) =>
    el(
      `th${column.spec}`,
      { scope: "col" },
      el("button", { click: () => sortBy(column) }, column.title),
    ),
  );
  table.tHead.append(el("tr", {}, headers));

  function sortBy(column) {
    ascending = column === sorted ? !ascending : Boolean(column.ascending);
    sorted = column;
    update(rows);
  }

  function update(chosen) {
    rows = chosen;
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    headers[COLUMNS.indexOf(sorted)].setAttribute(
      "aria-sort",
      ascending ? "ascending" : "descending",
    );
    const { key } = sorted;
    show([...rows].sort((a, b) => ((key(a) > key(b)) - (key(a) < key(b))) * (ascending ? 1 : -1)));
  }
  return update;
}
