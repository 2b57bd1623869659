import { Fragment, type ReactNode } from 'react';
import type { ApiError } from '../api/client';
import { faultOf } from '../api/faults';
import { optionFields } from './option-fields';
import type { FoldName, Situation } from './options/option-control';

interface Props {
  readonly name: FoldName;
  readonly title: string;
  readonly situation: Situation;
  readonly refusal: ApiError | null;
  readonly startsOpen?: boolean;
  /** These stand before and after the fold's own options. */
  readonly before?: ReactNode;
  readonly children?: ReactNode;
}

/** A folded section of the form, with those of its options that apply. It is left out if none does. */
export function OptionFold({
  name: fold,
  title,
  situation,
  refusal,
  startsOpen,
  before,
  children,
}: Props): ReactNode {
  const rows: { key: string; isNarrow?: boolean; inputs: ReactNode[] }[] = [];
  for (const [name, control] of optionFields()) {
    if ((control.fold ?? 'more') !== fold || control.appliesTo?.(situation) === false) continue;
    const props = {
      name,
      value: situation.endpoint?.[name],
      fault: faultOf(refusal, name),
      refusal,
      situation,
    };
    const input = <Fragment key={name}>{control.render(props)}</Fragment>;
    const last = rows.at(-1);
    if (control.isNarrow && last?.isNarrow) last.inputs.push(input);
    else rows.push({ key: name, isNarrow: control.isNarrow, inputs: [input] });
  }
  if (rows.length === 0) return null;

  return (
    <details className="fold" open={startsOpen}>
      <summary>{title}</summary>
      <div className="stack">
        {before}
        {rows.map(({ key, isNarrow, inputs }) =>
          isNarrow ? (
            <div key={key} className="filters">
              {inputs}
            </div>
          ) : (
            inputs[0]
          ),
        )}
        {children}
      </div>
    </details>
  );
}
