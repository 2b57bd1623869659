import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

/** A text in the source, with `<>` for each value that a template puts into it. */
export interface Phrase {
  readonly file: string;
  readonly outline: string;
}

const SERVING = ['apps/subscriptions', 'apps/history', 'apps/fanout', 'libs'];

/** A file that words refusals names one of these. A new file is therefore read without being listed anywhere. */
const WORDS_REFUSALS = /\bRefusal\b|Fault|\bfault\b|Rule\b|\bWarning\b|Doubt|Obstacle|obstacle/;

/** The panel never calls this code, or never shows its words as a refusal. */
const OUT_OF_REACH = [
  /\/(grpc|dialects|generated|defining|yaml-file|feed)\/|\.grpc\.ts$|dte-documents/,
  /^libs\/(verify|api\/client)\//,
  // The panel only reads the catalogue, and makes no links to itself.
  /^apps\/subscriptions\/src\/(panel\/|catalogue\/(?!warnings))|^libs\/domain\/catalogue\/src\/(plain\/|vet-schema)/,
  // These are the failures of attempts and of sources, which the panel explains by their causes.
  /^libs\/platform\/(?!outbound\/src\/guard\/|queues\/src\/(urls\/|queue-vetter))/,
  /\/sources\/tables\/table-(problem|reader)\.ts$/,
  // The panel asks for no checkpoint, and for no proof between two.
  /^apps\/history\/src\/log\//,
  // Only the command line prints an audit's findings.
  /^libs\/ledger\/history\/src\/audit\//,
  // Only the command line imports.
  /^apps\/subscriptions\/src\/import\//,
  // Only the issuer sends a logout token.
  /\/logout-token\.ts$/,
  // A browser does not compress what it sends.
  /\/inflating\.ts$/,
];

/** Text in these places describes the API, goes to the log, or names what was not found. */
const DESCRIBING_PROPERTIES = /^(description\w*|summary|help|example|flag)$/;
const OTHER_CALLS =
  /^(Symbol|Error|TypeError|RangeError|Answers|Api\w+|Refusal\.notFound|.*\.(log|warn|error|info|debug|query|\w*[wW]here))$/;
const SQL = /\b(SELECT|INSERT|UPDATE|DELETE|CREATE|WHERE|AND|OR|AS|CASE)\b|\(:\w/;

/** Every English phrase of which a refusal that reaches the panel can be made. */
export function apiPhrases(): Phrase[] {
  return SERVING.flatMap((top) =>
    readdirSync(top, { recursive: true, encoding: 'utf8' }).map((name) => join(top, name)),
  )
    .filter((file) => /\/src\/.*(?<!\.spec)\.ts$/.test(file) && !OUT_OF_REACH.some((path) => path.test(file)))
    .flatMap((file) => {
      const text = readFileSync(file, 'utf8');
      return WORDS_REFUSALS.test(text) ? outlinesIn(text).map((outline) => ({ file, outline })) : [];
    });
}

/** The strings and templates of a source file that are prose, which is to say that they have a word beside a space. */
function outlinesIn(source: string): string[] {
  const outlines: string[] = [];
  const visit = (node: ts.Node): void => {
    if (isForOthers(node)) return;
    const outline = outlineOf(node);
    if (outline && /[a-z]{2} | [a-z]{2}/i.test(outline) && !SQL.test(outline)) outlines.push(outline);
    // The pieces of a sum of strings have been taken as one.
    if (!(outline && ts.isBinaryExpression(node))) ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile('source.ts', source, ts.ScriptTarget.Latest, true));
  return outlines;
}

function outlineOf(node: ts.Node): string | undefined {
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken) {
    const [left, right] = [outlineOf(node.left), outlineOf(node.right)];
    return left && right && left + right;
  }
  if (!ts.isTemplateExpression(node)) return undefined;
  return [node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join('<>');
}

function isForOthers(node: ts.Node): boolean {
  if (ts.isPropertyAssignment(node)) return DESCRIBING_PROPERTIES.test(node.name.getText());
  if (ts.isCallExpression(node) || ts.isNewExpression(node))
    return OTHER_CALLS.test(node.expression.getText());
  return false;
}
