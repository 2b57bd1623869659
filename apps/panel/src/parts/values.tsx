import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { dateTime, fromNow } from '../language/format';
import { say } from '../language/language';
import type { Tone } from './states';

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function When({ time, exact }: { time: string; exact?: boolean }): ReactNode {
  return (
    <time dateTime={time} title={exact ? fromNow(time) : dateTime(time)}>
      {exact ? dateTime(time) : fromNow(time)}
    </time>
  );
}

export function Patterns({ patterns }: { patterns: readonly string[] }): ReactNode {
  if (patterns.length === 0) return say('All events', 'Todos los eventos');
  return (
    <span className="chips">
      {patterns.map((pattern, index) => (
        <code key={index}>{pattern}</code>
      ))}
    </span>
  );
}

/** Text exactly as it is, with a button that copies it. */
export function Code({ label, children: text }: { label: string; children: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  const copy = (): void => void navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <figure className="code">
      <figcaption>
        {label}
        {/* Browsers offer a clipboard only over HTTPS and on loopback. */}
        {isSecureContext && (
          <button type="button" className="quiet" onClick={copy}>
            {copied === text ? <Check /> : <Copy />}
            {copied === text ? say('Copied', 'Copiado') : say('Copy', 'Copiar')}
          </button>
        )}
      </figcaption>
      <pre tabIndex={0}>{text}</pre>
    </figure>
  );
}
