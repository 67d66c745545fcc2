// The scripts that run inside a previewed page. All but the first are functions, and most take an element as `this`.

const isDropdown = `(element) => element.localName === 'select' && !element.multiple && element.size <= 1 &&
  getComputedStyle(element).appearance !== 'base-select'`;

/**
 * A page that is off screen cannot draw Chromium's own pickers, and must not open the system's dialog for printing.
 * Electron's `prompt` throws, which would look like a fault of the page's.
 */
export const guardScript = `{
  const isDropdown = ${isDropdown};
  const hasPicker = (element) => element.localName === 'input' && /^(date|time|month|week|color)/.test(element.type);
  const keepShut = (type, applies) => addEventListener(type, (event) => {
    const [element] = event.composedPath();
    if (!applies(element, event)) return;
    event.preventDefault();
    element.focus();
  }, true);
  keepShut('mousedown', isDropdown);
  keepShut('click', hasPicker);
  keepShut('keydown', (element, { key }) => isDropdown(element) ? [' ', 'Enter'].includes(key) : hasPicker(element) && key === ' ');
  window.prompt = (question = '') => alert(question) ?? null;
  window.print = HTMLInputElement.prototype.showPicker = HTMLSelectElement.prototype.showPicker = () => {};
}`;

export const elementAt = `(x, y) => {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  return element;
}`;

export const focusedElement = `() => {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}`;

export const isConnected = 'function () { return this.isConnected; }';

export const bringIntoView = `function () {
  const { top, left, bottom, right } = this.getBoundingClientRect();
  const isInside = top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  const isOnTop = this.contains(this.getRootNode().elementFromPoint((left + right) / 2, (top + bottom) / 2));
  const where = isInside && isOnTop ? 'nearest' : 'center';
  this.scrollIntoView({ block: where, inline: 'nearest', behavior: 'instant' });
}`;

export const boxOf = `function () {
  const { x, y, width, height } = this.getBoundingClientRect();
  return { x, y, width, height };
}`;

/** Where the document of a frame starts, within the document that holds it. */
export const frameOrigin = `function () {
  const { x, y } = this.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(this);
  return { x: x + this.clientLeft + parseFloat(paddingLeft), y: y + this.clientTop + parseFloat(paddingTop) };
}`;

const tagOf = `(element) => '<' + element.localName + (element.id ? '#' + element.id : '') +
  [...element.classList].slice(0, 3).map((name) => '.' + name).join('') + '>'`;

/**
 * Returns a point at which a click reaches the element or its label, or else the cause. `through` is the one point to
 * try, for the element that holds a frame.
 */
export const aim = `function (through) {
  if (this.matches(':disabled') || this.closest('[aria-disabled=true]')) return { cause: 'it is disabled' };
  let cause = this.matches('select option') ? 'it is an option. Use the action select on its combobox' : 'it is hidden, or outside the viewport';
  for (const target of [this, ...(this.labels ?? [])])
    for (const box of target.getClientRects()) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      if (right <= left || bottom <= top) continue;
      const { x, y } = through ?? { x: (left + right) / 2, y: (top + bottom) / 2 };
      const hit = target.getRootNode().elementFromPoint(x, y);
      const isSlotted = (slot) => slot.assignedNodes({ flatten: true }).some((node) => node.contains(hit) || node.parentNode === hit && node.nodeType === 3);
      if (target.contains(hit) || [...target.querySelectorAll('slot')].some(isSlotted)) return { x, y };
      if (hit) cause = hit.contains(target) ? 'it takes no clicks' : 'another element covers it: ' + (${tagOf})(hit);
    }
  return { cause };
}`;

/** Readies a field for typing, and returns how: by `keys`, or not at all, when its value has been `set`, or the cause. */
export const readyField = `function (text) {
  if (this.matches(':disabled')) return { cause: 'it is disabled' };
  this.focus();
  if (this.getRootNode().activeElement !== this && !this.isContentEditable && this !== document.body)
    return { cause: 'it cannot take the focus' };
  if (text == null) return { how: 'keys' };
  if (this.readOnly) return { cause: 'it is read-only' };
  if (this.localName === 'input' && /^(date|time|month|week|color|range)/.test(this.type)) {
    const before = this.value;
    this.value = text;
    if (this.value.toLowerCase() !== text.toLowerCase()) {
      this.value = before;
      return { cause: 'a field of the type ' + this.type + ' does not take that value' };
    }
    for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return { how: 'set' };
  }
  if (this.isContentEditable) getSelection().selectAllChildren(this);
  else if (this.matches(':read-write')) this.select();
  else return { cause: 'it is not a text field' };
  return { how: 'keys' };
}`;

/** `wanted` is an option's label, value or index. Returns the cause of a failure. */
export const chooseOption = `function (wanted) {
  if (this.localName !== 'select') return 'it is not a <select>. Click it, and then its option';
  if (this.matches(':disabled')) return 'it is disabled';
  const options = [...this.options];
  const option = typeof wanted === 'number' ? options[wanted] :
    options.find(({ label }) => label === wanted) ?? options.find(({ value }) => value === wanted);
  if (!option) return 'its options are ' + options.slice(0, 40).map(({ label }) => JSON.stringify(label)).join(', ');
  if (option.matches(':disabled')) return 'that option is disabled';
  this.focus();
  option.selected = true;
  for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}`;

export const dropdownOptions = `function () {
  if (!(${isDropdown})(this) || this.matches(':disabled')) return;
  return [...this.options].map((option) =>
    ({ label: option.label, selected: option.selected, disabled: option.matches(':disabled') }));
}`;

/** The selector is as short as will find the element alone. ` >>> ` in it steps into a shadow root. */
export const describeElement = `function (mostHtml) {
  const selectorOf = (element) => {
    const root = element.getRootNode();
    const steps = [];
    for (let at = element; at; at = at.parentElement) {
      const own = at.id ? '#' + CSS.escape(at.id) :
        CSS.escape(at.localName) + [...at.classList].slice(0, 2).map((name) => '.' + CSS.escape(name)).join('');
      const siblings = [...at.parentNode.children];
      const hasTwin = siblings.some((other) => other !== at && other.matches(own));
      steps.unshift(hasTwin ? own + ':nth-child(' + (siblings.indexOf(at) + 1) + ')' : own);
      if (root.querySelectorAll(steps.join(' > ')).length === 1) break;
    }
    return (root.host ? selectorOf(root.host) + ' >>> ' : '') + steps.join(' > ');
  };
  const html = this.outerHTML.replace(/(<input[^>]*?) value="[^"]*"([^>]*>)/g, (tag, start, end) =>
    /type="(password|hidden)"/.test(tag) ? start + end : tag);
  return {
    url: location.href.slice(0, 2000),
    selector: selectorOf(this).slice(0, 500),
    html: html.length > mostHtml ? html.slice(0, mostHtml) + '…' : html,
    text: (this.innerText ?? '').trim().replace(/\\s+/g, ' ').slice(0, 80),
    tag: this.localName,
  };
}`;
