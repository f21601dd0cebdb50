// Starts `peep lsp` for rule files.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("peep").get("path"), args: ["lsp"] };
  client = new LanguageClient("peep", "peep", server, { documentSelector: [{ language: "peep" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
