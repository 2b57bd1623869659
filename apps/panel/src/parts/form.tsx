import { Search } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useId } from 'react';
import type { Fault } from '../api/faults';
import { say } from '../language/language';

/** Unlike a form's `action`, it leaves what was typed in place, for when the answer is a refusal. */
export function onSubmit(handle: (form: FormData) => void): (event: SyntheticEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    handle(new FormData(event.currentTarget));
  };
}

export function textOf(form: FormData, name: string): string {
  return String(form.get(name) ?? '').trim();
}

interface FieldProps {
  readonly label: string;
  readonly hint?: ReactNode;
  readonly fault?: Fault;
  readonly children: (props: {
    id: string;
    'aria-describedby'?: string;
    'aria-invalid'?: boolean;
  }) => ReactNode;
}

export function Field({ label, hint, fault, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': notesOf(id, hint, fault), 'aria-invalid': fault && true })}
      <Notes id={id} hint={hint} fault={fault} />
    </div>
  );
}

/** Fields that together make one value, and so share a hint and a fault. */
export function FieldGroup({
  label,
  hint,
  fault,
  children,
}: Omit<FieldProps, 'children'> & { children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <fieldset className="field group" aria-describedby={notesOf(id, hint, fault)}>
      <legend>{label}</legend>
      <Notes id={id} hint={hint} fault={fault} />
      <div className="stack">{children}</div>
    </fieldset>
  );
}

function notesOf(id: string, hint: ReactNode, fault: Fault | undefined): string | undefined {
  return [fault && `${id}-fault`, hint && `${id}-hint`].filter(Boolean).join(' ') || undefined;
}

function Notes({ id, hint, fault }: { id: string; hint: ReactNode; fault: Fault | undefined }): ReactNode {
  return (
    <>
      {fault && (
        <p id={`${id}-fault`} className="fault bad">
          {fault.text}
          {fault.english && <span lang="en"> {fault.english}</span>}
        </p>
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </>
  );
}

export function SearchForm({
  label,
  value,
  onSearch,
}: {
  label: string;
  value: string;
  onSearch: (text: string) => void;
}): ReactNode {
  return (
    <form
      role="search"
      className="search"
      onSubmit={onSubmit((form) => onSearch(String(form.get('text')).trim()))}
    >
      <input
        key={value}
        type="search"
        name="text"
        aria-label={label}
        placeholder={label}
        defaultValue={value}
      />
      <button>
        <Search />
        {say('Search', 'Buscar')}
      </button>
    </form>
  );
}
