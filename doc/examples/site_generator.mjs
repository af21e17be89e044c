// Turns a folder of notes into a web site: `tercel site_generator.mjs notes site`. Each .md file becomes a page,
// other files are copied, and pages.html lists the pages. It knows headings, paragraphs, `code` and [links](a.md).
import { args, exit, joinPath, makeDir, readBytes, readDir, readText, stat, writeFile, writeStderr } from "tercel:sys";

const LIST_PAGE = "pages.html";

/** @type {(text: string) => string} */
const escapeHtml = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
/** @type {(path: string) => string} */
const toPagePath = (path) => path.replace(/\.md$/, ".html");

/** @type {(text: string) => string} */
function renderInline(text) {
  return escapeHtml(text).replace(/`([^`]+)`|\[([^\][]+)\]\(([^\s()]+)\)/g, (_, code, label, target) =>
    code ? `<code>${code}</code>` : `<a href="${URL.canParse(target) ? target : toPagePath(target)}">${label}</a>`);
}

/** @type {(block: string) => string} */
function renderBlock(block) {
  const [, marks, heading] = /^(#{1,6}) (.*)$/.exec(block) ?? [];
  return marks ? `<h${marks.length}>${renderInline(heading)}</h${marks.length}>` : `<p>${renderInline(block)}</p>`;
}

/** @type {(title: string, elements: string[]) => string} */
const renderPage = (title, elements) =>
  ["<!doctype html>", '<meta charset="utf-8">', `<title>${escapeHtml(title)}</title>`, ...elements, ""].join("\n");

if (args.length !== 2) {
  writeStderr("Usage: tercel site_generator.mjs SOURCE DESTINATION\n");
  exit(2);
}
const [source, destination] = args;
const names = readDir(source, { recursive: true });
makeDir(destination, { recursive: true });

const links = [];
for (const name of names) {
  const from = joinPath(source, name);
  const to = joinPath(destination, name);
  if (stat(from).type === "directory") {
    makeDir(to, { recursive: true });
  } else if (!name.endsWith(".md")) {
    writeFile(to, readBytes(from));
  } else {
    const text = readText(from).replaceAll("\r\n", "\n");
    const blocks = text.split(/\n\n|^(#{1,6} .*)$/m).map((block) => block?.trim()).filter((block) => block);
    const title = /^# (.*)$/m.exec(text)?.[1] ?? name;
    writeFile(toPagePath(to), renderPage(title, blocks.map(renderBlock)));
    const address = toPagePath(name).split("/").map(encodeURIComponent).join("/");
    links.push(`<p><a href="${address}">${escapeHtml(title)}</a></p>`);
  }
}
if (!names.map(toPagePath).includes(LIST_PAGE)) writeFile(joinPath(destination, LIST_PAGE), renderPage("Pages", links));
console.log(`Pages written to ${destination}: ${links.length}`);
