// The "Rank My Changes" view. Choosing a row opens the file at its riskiest line.
const vscode = require("vscode");

const { Expanded, None } = vscode.TreeItemCollapsibleState;
const ICONS = {
  high: ["flame", "charts.red"],
  medium: ["eye", "charts.yellow"],
  low: ["circle-small", "descriptionForeground"],
};

function row(id, label, children, details) {
  const item = new vscode.TreeItem(label, children.length ? Expanded : None);
  return Object.assign(item, { id, children }, details);
}

function fileRow(file) {
  const selection = new vscode.Range(file.line - 1, 0, file.line - 1, 0);
  const command = {
    title: "Open",
    command: "vscode.open",
    arguments: [vscode.Uri.parse(file.uri), { selection }],
  };
  const [icon, colour] = ICONS[file.level];
  const remarks = file.remarks.map((text, at) => row(`${file.uri} ${at}`, text, [], { command }));
  // An id keeps a row folded or unfolded, so one that gains remarks needs another.
  const id = `${file.uri} ${remarks.length ? "notable" : "quiet"}`;
  return row(id, `${file.percent}  ${file.path.split("/").pop()}:${file.line}`, remarks, {
    command,
    description: [file.function, file.test && "(test)"].filter(Boolean).join(" "),
    tooltip: `${file.path}:${file.line}, ${file.level} risk`,
    iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
  });
}

function repositoryRow(ranking) {
  const summary = ranking.problem ?? ranking.headline;
  return row(`${ranking.root} ${ranking.files.length > 0}`, ranking.name, ranking.files.map(fileRow), {
    description: summary,
    tooltip: [summary, ...(ranking.notes ?? [])].join("\n"),
    iconPath: new vscode.ThemeIcon(ranking.problem ? "warning" : "repo"),
  });
}

class RankingView {
  rows = [];
  changed = new vscode.EventEmitter();
  view = vscode.window.createTreeView("sdpHook.ranking", {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getChildren: (parent) => parent?.children ?? this.rows,
      getTreeItem: (item) => item,
    },
  });

  show(rankings) {
    const [only] = rankings.length === 1 ? rankings : [];
    if (only) {
      const summary = only.problem ?? `${only.headline[0].toUpperCase()}${only.headline.slice(1)}.`;
      const notes = only.files.length ? only.notes : [];
      this.draw(only.files.map(fileRow), [summary, ...notes].join(" "));
    } else {
      const hint = rankings.length ? undefined : "Open a folder or a file in a git repository.";
      this.draw(rankings.map(repositoryRow), hint);
    }
  }

  showStopped() {
    this.draw([], undefined);
  }

  draw(rows, message) {
    this.rows = rows;
    this.view.message = message;
    this.changed.fire();
  }

  dispose() {
    this.view.dispose();
    this.changed.dispose();
  }
}

module.exports = { RankingView };
