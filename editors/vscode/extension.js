const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration("rulec");
  client = new LanguageClient(
    "rulec",
    { command: settings.get("path"), args: ["lsp", "--", ...settings.get("policies")] },
    {
      documentSelector: [{ language: "gate", scheme: "file" }],
      synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.gate") },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
