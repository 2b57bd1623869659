import { statSync } from 'node:fs';
import * as format from './formats';
import type { Variables } from './variables';

export interface PanelSettings {
  /** Where browsers reach Aviso. Undefined means wherever the request for a link was sent. */
  readonly publicUrl: string | undefined;
  readonly name: string;
  readonly color: string;
  readonly logoFile: string | undefined;
  /** The sites that may show the panel in a frame, as a Content Security Policy writes them. */
  readonly frameAncestors: readonly string[];
}

const origin: format.Format<string> = {
  expected: 'a URL with no path, such as https://webhooks.example.com',
  parse(text) {
    const url = format.httpUrl.parse(text) && new URL(text);
    return url && url.pathname === '/' ? url.origin : undefined;
  },
};

/** A policy's syntax has no room for other hosts. A wildcard must leave a whole domain, so `*.com` is none. */
const POLICY_HOST = /^(\*\.[a-z\d-]+\.)?([a-z\d-]+\.)*[a-z\d-]+$/;

const frameAncestor: format.Format<string> = {
  expected:
    'origins with no path, separated by commas, such as https://app.example.com,https://*.example.org',
  parse(text) {
    if (/^'?self'?$/i.test(text)) return `'self'`;
    const site = origin.parse(text);
    return site && POLICY_HOST.test(new URL(site).hostname) ? site : undefined;
  },
};

const color: format.Format<string> = {
  expected: 'a colour such as #0f766e',
  parse: (text) => (/^#?([\da-f]{3}){1,2}$/i.test(text) ? `#${text.replace('#', '')}` : undefined),
};

const image: format.Format<string> = {
  expected: 'the path of an .svg, .png, .jpg or .webp file that exists',
  parse(text) {
    const file = format.path.parse(text) as string;
    return /\.(svg|png|jpe?g|webp)$/i.test(file) && statSync(file, { throwIfNoEntry: false })?.isFile()
      ? file
      : undefined;
  },
};

export function readPanelSettings(variables: Variables): PanelSettings {
  return {
    publicUrl: variables.optional('AVISO_PUBLIC_URL', origin),
    name: variables.optional('AVISO_PANEL_NAME', format.anyText) ?? 'Aviso',
    color: variables.optional('AVISO_PANEL_COLOR', color) ?? '#4f46e5',
    logoFile: variables.optional('AVISO_PANEL_LOGO', image),
    frameAncestors: variables.list('AVISO_PANEL_FRAME_ANCESTORS', frameAncestor),
  };
}
