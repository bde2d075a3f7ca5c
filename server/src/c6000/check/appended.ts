/** Pushes an item. V8 gives an empty array room for 17 at its first push, and most of these lists stay at one. */
export function appended<T>(list: T[], item: T): T[] {
  if (list.length === 0) return [item];
  list.push(item);
  return list;
}
