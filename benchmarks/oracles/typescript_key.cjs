#!/usr/bin/env node
// Print the call key of a TypeScript code base from the compiler's own symbols.
//
// usage: typescript_key.cjs CORPUS PACKAGE
//
// Run it in a folder whose node_modules holds typescript 5 and the corpus' dependencies.
// Imports of PACKAGE resolve to the corpus itself. The row format is described in ../score_calls.py.

const fs = require("node:fs");
const path = require("node:path");
const ts = require(require.resolve("typescript", { paths: [process.cwd()] }));

const lineAt = (node, offset) => node.getSourceFile().getLineAndCharacterOfPosition(offset).line + 1;
const startLine = (node) => lineAt(node, node.getStart());

const isWrapper = (node) =>
  ts.isParenthesizedExpression(node) ||
  ts.isNonNullExpression(node) ||
  ts.isAssertionExpression(node) ||
  ts.isSatisfiesExpression(node);
const unwrap = (node) => (isWrapper(node) ? unwrap(node.expression) : node);
const isFunctionLiteral = (node) => ts.isArrowFunction(node) || ts.isFunctionExpression(node);

/** The last identifier of `f`, `a.f` or `super`; undefined for any other expression. */
function nameToken(expression) {
  const node = unwrap(expression);
  if (ts.isPropertyAccessExpression(node)) return node.name;
  if (ts.isIdentifier(node) || node.kind === ts.SyntaxKind.SuperKeyword) return node;
}

/** The name and value of `const f = value`, `f: value`, a class field or `a.f = value`. */
function binding(node) {
  if (ts.isAssignmentExpression(node, true)) {
    const name = nameToken(node.left);
    return name && { name, value: unwrap(node.right) };
  }
  const holdsValue =
    ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isPropertyAssignment(node);
  if (holdsValue && node.initializer) return { name: node.name, value: unwrap(node.initializer) };
}

function isNamedFunction(node) {
  const value = binding(node)?.value;
  if (value) return isFunctionLiteral(value);
  if (ts.isFunctionExpression(node)) return Boolean(node.name) && !binding(node.parent);
  return ts.isFunctionLikeDeclaration(node) && !ts.isArrowFunction(node);
}

function isCallable(node) {
  const value = binding(node)?.value;
  if (value) return isFunctionLiteral(value) || ts.isClassExpression(value);
  if (ts.isAccessor(node)) return false;
  return ts.isFunctionLikeDeclaration(node) || ts.isMethodSignature(node) || ts.isClassLike(node);
}

/** The node a declaration is known by: the binding around a literal or around `a.f`. */
function declarationOf(node) {
  const inner = ts.isFunctionExpression(node) || ts.isPropertyAccessExpression(node);
  return inner && binding(node.parent) ? node.parent : node;
}

function firstLine(node) {
  const opensStatement = ts.isVariableDeclaration(node) && node.parent.declarations?.[0] === node;
  return startLine(opensStatement ? node.parent : node);
}

const nameLine = (node) => startLine(binding(node)?.name ?? node.name ?? node);

function printKey(name, root, packageName) {
  const fileNames = ts.sys.readDirectory(root, [".ts", ".tsx"]).sort();
  const program = ts.createProgram(fileNames, {
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
    strict: true,
    paths: { [packageName]: [root], [`${packageName}/*`]: [`${root}/*`] },
  });
  const checker = program.getTypeChecker();
  const inCorpus = (node) => node.getSourceFile().fileName.startsWith(`${root}/`);
  const fileOf = (node) => path.relative(root, node.getSourceFile().fileName);

  /** The constructor that runs, inherited or not, with its overloads. */
  function constructors(call) {
    const declaration = checker.getResolvedSignature(call)?.declaration;
    if (!declaration || !ts.isConstructorDeclaration(declaration)) return [];
    return declaration.parent.members.filter(ts.isConstructorDeclaration);
  }

  /** In-corpus declarations; empty when external; undefined when unknown or a mere variable. */
  function resolve(call, token) {
    let symbol = checker.getSymbolAtLocation(token);
    if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    const declarations = (symbol?.declarations ?? []).map(declarationOf);
    if (declarations.length === 0) return undefined;
    if (!declarations.some(inCorpus)) return [];
    const found = declarations.filter(inCorpus).filter(isCallable);
    if (found.length === 0) return undefined;
    if (ts.isCallExpression(call) && ts.isMemberName(token)) return found;
    const classes = found.filter(ts.isConstructorDeclaration).map((member) => member.parent);
    return [...new Set([...classes, ...found, ...constructors(call).filter(inCorpus)])];
  }

  function visit(node, caller, rows) {
    if (isNamedFunction(node)) caller = [firstLine(node), lineAt(node, node.end)];
    const isCall = ts.isCallOrNewExpression(node) && !ts.isDecorator(node.parent);
    const token = isCall && nameToken(node.expression);
    const found = token && resolve(node, token);
    if (found) {
      const targets = found.map((target) => [fileOf(target), firstLine(target), nameLine(target)]);
      rows.push({ file: fileOf(node), line: startLine(token), name: token.getText(), caller, targets });
    }
    ts.forEachChild(node, (child) => void visit(child, caller, rows));
    return rows;
  }

  const sources = fileNames.map((fileName) => program.getSourceFile(fileName));
  const header = { corpus: name, oracle: `typescript ${ts.version}`, files: sources.map(fileOf) };
  const rows = sources.flatMap((source) => visit(source, null, []).sort((a, b) => a.line - b.line));
  console.log([header, ...rows].map((row) => JSON.stringify(row)).join("\n"));
}

const [corpus, packageName] = process.argv.slice(2);
if (!packageName) {
  console.error("usage: typescript_key.cjs CORPUS PACKAGE");
  process.exit(2);
}
// The copy sits beside node_modules so that the corpus' dependencies resolve.
const root = fs.mkdtempSync(path.resolve("corpus-"));
try {
  fs.cpSync(corpus, root, { recursive: true });
  printKey(path.basename(corpus), root, packageName);
} finally {
  fs.rmSync(root, { recursive: true });
}
