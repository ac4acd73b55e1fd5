/** Finds one of index.html's elements. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} named ${id}`);
  return element;
}

/** Makes an element. Strings among its children stay text. */
export function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Whether a key press belongs to a text field or a list, not to the game. */
export function isTyping({ target }: KeyboardEvent): boolean {
  const pressed = "[type=range], [type=checkbox], [type=radio], [type=button], [type=submit]";
  return target instanceof Element && target.matches(`select, textarea, input:not(${pressed})`);
}
