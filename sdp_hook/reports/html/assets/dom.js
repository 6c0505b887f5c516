const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Strings among the children become text nodes: nothing here is ever parsed as HTML. */
function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Returns a function that shows items in `container`, a page more at each press of `#more`. */
function pager(container, draw, size = 100) {
  let items = [];
  function extend() {
    const shown = container.children.length;
    const nodes = items.slice(shown, shown + size).map(draw);
    container.append(...nodes);
    byId("more").hidden = container.children.length === items.length;
    return nodes[0];
  }
  byId("more").addEventListener("click", () => extend().querySelector("button, summary").focus());
  return (chosen) => {
    items = chosen;
    container.replaceChildren();
    extend();
  };
}

const files = JSON.parse(byId("data").textContent);
byId("static").remove();
byId("app").hidden = false;
