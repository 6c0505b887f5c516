const drawer = byId("drawer");
const search = byId("search");
let inFolder = files;

function openFile(file) {
  const close = el("button", { click: () => drawer.close() }, "Close");
  const header = el(
    "header",
    {},
    riskPill(file),
    el("h2", { id: "drawer-title" }, placeLabel(file)),
    close,
  );
  drawer.replaceChildren(el("div", {}, header, facts(file)));
  drawer.showModal();
}

function searchText(file) {
  file.text ??= [file.path, file.level, ...file.reasons, ...file.functions.map(([name]) => name)]
    .join("\n")
    .toLowerCase();
  return file.text;
}

function filterTable() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const zoomedIn = byId("crumbs").children.length > 1;
  const found = (zoomedIn ? inFolder : files).filter((file) =>
    words.every((word) => searchText(file).includes(word)),
  );
  const scope = zoomedIn ? ", in the chosen folder" : "";
  byId("found").textContent = `${number(found.length)} of ${count(files.length, "file")}${scope}`;
  setRows(found);
}

const setRows = fileTable(byId("files"), openFile);
const setMap = treemap(byId("map"), {
  open: openFile,
  zoomed(members) {
    inFolder = members;
    filterTable();
  },
});
const chooseFiles = () => setMap(files.filter((file) => byId("tests").checked || !file.test));

search.addEventListener("input", filterTable);
byId("tests").addEventListener("change", chooseFiles);
drawer.addEventListener("click", ({ target }) => target === drawer && drawer.close());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || drawer.open) return;
  event.preventDefault();
  search.focus();
});
byId("tests").checked = files.every((file) => file.test);
byId("tests").parentElement.hidden = new Set(files.map((file) => file.test)).size < 2;
chooseFiles();
