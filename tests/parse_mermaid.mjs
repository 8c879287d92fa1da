// Runs in the folder where Mermaid is installed. Prints the nodes and links that its parser finds in each file named.
import { readFileSync } from "fs";
import { JSDOM } from "jsdom";

globalThis.window = new JSDOM("").window; // for the sanitizer of labels
const { default: mermaid } = await import("mermaid");

for (const path of process.argv.slice(1)) {
  const text = readFileSync(path, "utf8");
  await mermaid.parse(text);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
  const labels = Object.fromEntries([...db.getVertices().values()].map((node) => [node.id, node.text]));
  console.log(JSON.stringify({ labels, links: db.getEdges().map((link) => [link.start, link.end]) }));
}
