import { Search } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useId } from 'react';
import { say } from '../language/language';

/** Unlike a form's `action`, it leaves what was typed in place, for when the answer is a refusal. */
export function onSubmit(handle: (form: FormData) => void): (event: SyntheticEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    handle(new FormData(event.currentTarget));
  };
}

interface FieldProps {
  readonly label: string;
  readonly hint?: string;
  readonly isInvalid?: boolean;
  readonly children: (props: {
    id: string;
    'aria-describedby'?: string;
    'aria-invalid'?: boolean;
  }) => ReactNode;
}

export function Field({ label, hint, isInvalid, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint && `${id}-hint`, 'aria-invalid': isInvalid })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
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
