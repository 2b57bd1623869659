/** All that a message says. Every field is plain text, so that its two forms cannot differ and only one place escapes. */
export interface Letter {
  readonly locale: string;
  readonly brand: { readonly name: string; readonly color: string; readonly logoCid: string | undefined };
  readonly title: string;
  readonly opening: readonly string[];
  readonly sections: readonly LetterSection[];
  readonly closing: readonly string[];
  readonly link: { readonly label: string; readonly url: string } | undefined;
  readonly footer: string;
}

/** What is said of one endpoint. */
export interface LetterSection {
  readonly heading: string;
  readonly address: string;
  readonly facts: readonly string[];
  readonly advice: string;
}

export function letterAsText({ brand, title, opening, sections, closing, link, footer }: Letter): string {
  const blocks = [
    title,
    opening.join('\n'),
    ...sections.map(({ heading, address, facts, advice }) =>
      [`== ${heading}`, address, ...facts.map((fact) => `- ${fact}`), advice].join('\n'),
    ),
    ...closing,
    ...(link ? [`${link.label}: ${link.url}`] : []),
    `-- \n${brand.name}\n${footer}`,
  ];
  return `${blocks.join('\n\n')}\n`;
}

const escaped = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
const tag = (name: string, style: string, text: string): string =>
  `<${name} style="${style}">${escaped(text)}</${name}>`;
const paragraph = (text: string): string => tag('p', 'margin:8px 0', text);
const QUIET = 'color:#52525b;font-size:13px';

/** Styles are inline, and nothing is fetched: mail programs drop style sheets and block remote images. */
export function letterAsHtml(letter: Letter): string {
  const { locale, brand, title, opening, sections, closing, link, footer } = letter;
  return [
    `<!doctype html><html lang="${escaped(locale)}"><head><meta charset="utf-8">`,
    `<meta name="viewport" content="width=device-width"><title>${escaped(title)}</title></head>`,
    '<body style="margin:0;background:#fff;color:#18181b;font:15px/1.5 Arial,Helvetica,sans-serif">',
    `<div style="max-width:600px;margin:0 auto;padding:16px;border-top:4px solid ${escaped(brand.color)};overflow-wrap:anywhere">`,
    brand.logoCid ? `<img src="cid:${escaped(brand.logoCid)}" alt="" height="32">` : '',
    tag('p', 'margin:4px 0;font-weight:bold', brand.name),
    tag('h1', 'margin:16px 0 8px;font-size:20px', title),
    ...opening.map(paragraph),
    ...sections.flatMap(({ heading, address, facts, advice }) => [
      tag('h2', 'margin:20px 0 0;padding-top:16px;border-top:1px solid #e4e4e7;font-size:16px', heading),
      tag('p', `margin:0;${QUIET}`, address),
      `<ul style="margin:8px 0;padding-left:20px">${facts.map((fact) => tag('li', 'margin:0', fact)).join('')}</ul>`,
      tag('p', 'margin:8px 0;padding:8px 12px;background:#f4f4f5', advice),
    ]),
    ...closing.map(paragraph),
    link ? `<p style="margin:20px 0"><a href="${escaped(link.url)}">${escaped(link.label)}</a></p>` : '',
    tag('p', `margin:20px 0 0;${QUIET}`, footer),
    '</div></body></html>',
  ].join('\n');
}
