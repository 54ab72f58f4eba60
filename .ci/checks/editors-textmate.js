// Tokenizes with the TextMate grammar as VS Code does.
const assert = require("assert");
const fs = require("fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const file = "editors/vscode/syntaxes/gate.tmLanguage.json";

const samples = [
  ["soft_deny no_push {", "soft_deny", "storage.type"],
  ["soft_deny no_push {", "no_push", "entity.name.function"],
  ['  when read "a#b" # why', "a#b", "string.quoted.double"],
  ['  when read "a#b" # why', "# why", "comment.line"],
  ["  when url /a\\/\"#/i and sudo", "sudo", "support.function"],
  ["  when url /a\\/\"#/i and sudo", "\"#", "string.regexp"],
  ["  when run git read-tree --force", "read-tree", "source"],
  ["  when run git read-tree --force", "--force", "constant.other.flag"],
  ["use std/git # a/b", "/git", "source"],
  ['  matches "x" gives hard_deny', "hard_deny", "constant.language"],
  ["variables {", "variables", "storage.type"],
];

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const grammar = await new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(file, "utf8"), file),
  }).loadGrammar("source.gate");

  for (const [line, text, scope] of samples) {
    const at = line.indexOf(text);
    const token = grammar.tokenizeLine(line, textmate.INITIAL).tokens.find((t) => t.startIndex <= at && at < t.endIndex);
    assert.strictEqual(token.scopes.at(-1).slice(0, scope.length), scope, `${text} in ${line}: ${token.scopes}`);
  }
  // A misread string or regexp would run on to the end of its file.
  for (const name of fs.readdirSync("rules", { recursive: true }).filter((name) => name.endsWith(".gate"))) {
    let state = textmate.INITIAL;
    for (const line of fs.readFileSync(`rules/${name}`, "utf8").split("\n")) state = grammar.tokenizeLine(line, state).ruleStack;
    assert.strictEqual(state.depth, 1, name);
  }
  console.log("ok: the TextMate grammar");
}

main();
