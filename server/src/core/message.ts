/** Words that are not chosen yet. The English template is also the key of its translations. */
export interface Message {
  readonly template: string;
  readonly args?: Readonly<Record<string, Argument>>;
}

/** A plain string is the user's own text, or code: it is never translated and never markup. */
export type Text = Message | string;

/** A list is shown with commas between its items. */
export type Argument = Text | number | readonly (Text | number)[];

export type Translations = Readonly<Record<string, string>>;

type Placeholders<T extends string> = T extends `${string}{${infer Field}}${infer Rest}`
  ? (Field extends `${infer Name}|${string}` ? Name : Field) | Placeholders<Rest>
  : never;

type Arguments<T extends string> = [Placeholders<T>] extends [never] ? [] : [Record<Placeholders<T>, Argument>];

/**
 * `{name}` stands for an argument, and `{n|cycle|cycles}` picks a word by the number `n`.
 * The template must be one string literal, so that translations can be collected from the source.
 */
export function msg<const T extends string>(template: T, ...[args]: Arguments<T>): Message {
  return args ? { template, args } : { template };
}

/** The one place where a message becomes words. */
export function words(text: Argument, translations: Translations = {}): string {
  if (typeof text !== 'object') return String(text);
  if (!('template' in text)) return text.map((item) => words(item, translations)).join(', ');
  const template = Object.hasOwn(translations, text.template) ? translations[text.template] : text.template;
  return template.replace(/\{(\w+)(?:\|([^|}]*)\|([^|}]*))?\}/g, (_, name: string, one?: string, many?: string) => {
    const value = text.args?.[name] ?? '';
    return (value === 1 ? one : many) ?? words(value, translations);
  });
}
