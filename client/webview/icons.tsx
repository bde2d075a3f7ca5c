const outlines = {
  plus: 'M3 8h10M8 3v10',
  minus: 'M3 8h10',
  fit: 'M2.5 6v-3.5h3.5M10 2.5h3.5v3.5M13.5 10v3.5h-3.5M6 13.5h-3.5v-3.5',
  first: 'M4 3.5v9M12 3.5l-4.5 4.5 4.5 4.5',
  previous: 'M10 3.5l-4.5 4.5 4.5 4.5',
  next: 'M6 3.5l4.5 4.5-4.5 4.5',
  last: 'M12 3.5v9M4 3.5l4.5 4.5-4.5 4.5',
  save: 'M8 2.5v8M4.5 7l3.5 3.5 3.5-3.5M3 13.5h10',
};

interface Props {
  readonly icon: keyof typeof outlines;
  readonly label: string;
  /** Shown beside the icon. */
  readonly text?: string;
  /** It keeps the focus while it has nothing to do, which a disabled button would lose. */
  readonly idle?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, text, idle, onClick }: Props) {
  return (
    <button
      type="button"
      class="icon-button"
      title={label}
      aria-label={label}
      aria-disabled={idle}
      onClick={idle ? undefined : onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={outlines[icon]} />
      </svg>
      {text}
    </button>
  );
}
