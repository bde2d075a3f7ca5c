/** Union-find. Anything not yet joined is a set of its own. */
export class DisjointSets<T> {
  private readonly parents = new Map<T, T>();

  find(member: T): T {
    let root = member;
    for (let parent = this.parents.get(root); parent !== undefined; parent = this.parents.get(root)) root = parent;
    if (root !== member) this.parents.set(member, root);
    return root;
  }

  join(a: T, b: T): void {
    const [first, second] = [this.find(a), this.find(b)];
    if (first !== second) this.parents.set(second, first);
  }

  same(a: T, b: T): boolean {
    return this.find(a) === this.find(b);
  }
}
