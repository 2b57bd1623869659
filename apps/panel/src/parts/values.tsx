import { Check, Copy } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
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
  const [isRefused, setRefused] = useState(false);
  const block = useRef<HTMLPreElement>(null);
  // A frame has a clipboard only if the surrounding site allows it one. The reader can still copy a selection.
  function select(): void {
    getSelection()?.selectAllChildren(block.current as HTMLPreElement);
    setRefused(true);
  }
  const copy = (): void => void navigator.clipboard.writeText(text).then(() => setCopied(text), select);
  const offer = isRefused
    ? say('Selected: press Ctrl+C', 'Seleccionado: pulsa Ctrl+C')
    : say('Copy', 'Copiar');
  return (
    <figure className="code">
      <figcaption>
        {label}
        {/* Browsers offer a clipboard only over HTTPS and on loopback. */}
        {isSecureContext && (
          <button type="button" className="quiet" onClick={copy}>
            {copied === text ? <Check /> : <Copy />}
            {copied === text ? say('Copied', 'Copiado') : offer}
          </button>
        )}
      </figcaption>
      <pre ref={block} tabIndex={0}>
        {text}
      </pre>
    </figure>
  );
}
