import { refractor } from 'refractor/core';
import csharp from 'refractor/csharp';
import fsharp from 'refractor/fsharp';
import visualBasic from 'refractor/visual-basic';

for (const language of [csharp, fsharp, visualBasic]) refractor.register(language);

export interface Token {
  text: string;
  kind: string;
}

type SyntaxNode = ReturnType<typeof refractor.highlight>['children'][number];

/** Each line as tokens of plain text, so that nothing in a file becomes markup. The indent that all share is taken off. */
export function colourLines(lines: string[], file: string): Token[][] {
  if (!lines.length) return [];
  const indent = Math.min(...lines.map((line) => line.search(/\S/)).filter((column) => column >= 0));
  const language = /\.fs[xi]?$/i.test(file) ? 'fsharp' : /\.vb$/i.test(file) ? 'visual-basic' : 'csharp';
  const coloured: Token[][] = [[]];
  function add(node: SyntaxNode, kind: string): void {
    if (node.type === 'element') {
      const kinds = (node.properties.className as string[]).slice(1).join(' ');
      for (const child of node.children) add(child, kinds);
    } else if (node.type === 'text') {
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) coloured.push([]);
        coloured[coloured.length - 1].push({ text, kind });
      }
    }
  }
  for (const node of refractor.highlight(lines.map((line) => line.slice(indent)).join('\n'), language).children)
    add(node, '');
  return coloured;
}
