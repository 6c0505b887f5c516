// The status bar item: the risk of the riskiest changed file.
const vscode = require("vscode");

class Status {
  item = vscode.window.createStatusBarItem("sdpHook.status", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "sdp-hook";
  }

  show(rankings) {
    const files = rankings.flatMap((ranking) => ranking.files);
    const [top] = files.sort((a, b) => a.test - b.test || b.risk - a.risk);
    const icon = rankings.some((ranking) => ranking.problem) ? "$(warning)" : "$(pulse)";
    this.item.text = top ? `${icon} ${top.percent} risk` : `${icon} sdp-hook`;
    this.item.tooltip = rankings
      .map(({ name, problem, headline }) => `${name}: ${problem ?? headline}`)
      .join("\n");
    this.item.backgroundColor =
      top?.level === "high" ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.command = "sdpHook.rank";
    if (rankings.length) this.item.show();
    else this.item.hide();
  }

  showStopped(problem) {
    this.item.text = "$(warning) sdp-hook";
    this.item.tooltip = problem;
    this.item.backgroundColor = undefined;
    this.item.command = "sdpHook.restart";
    this.item.show();
  }

  dispose() {
    this.item.dispose();
  }
}

module.exports = { Status };
