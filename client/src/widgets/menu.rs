//! A list to choose from, by keys or by the mouse.

use ratatui::layout::Rect;
use tileduel_shared::Direction;

use super::{Canvas, row};
use crate::input::Action;

pub(crate) struct Item<T> {
    pub id: T,
    label: String,
    detail: String,
    /// Left and right step its detail through values.
    adjustable: bool,
}

impl<T> Item<T> {
    pub fn new(id: T, label: impl Into<String>) -> Item<T> {
        Item { id, label: label.into(), detail: String::new(), adjustable: false }
    }

    pub fn value(id: T, label: &str, value: impl ToString) -> Item<T> {
        Item { adjustable: true, ..Item::new(id, label).detail(value.to_string()) }
    }

    pub fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Item<U> {
        Item { id: wrap(self.id), label: self.label, detail: self.detail, adjustable: self.adjustable }
    }

    /// Shown at the right end of the row.
    pub fn detail(self, detail: impl Into<String>) -> Item<T> {
        Item { detail: detail.into(), ..self }
    }
}

pub(crate) enum Outcome<T> {
    Chosen(T),
    /// Step the value on, or with `false` back.
    Adjusted(T, bool),
}

/// The value after, or before, `current` in a ring of them.
pub(crate) fn cycle<T: Copy + PartialEq>(values: &[T], current: T, forward: bool) -> T {
    if values.is_empty() {
        return current;
    }
    let at = values.iter().position(|&value| value == current).unwrap_or(0);
    values[(at + if forward { 1 } else { values.len() - 1 }) % values.len()]
}

#[derive(Default)]
pub(crate) struct Menu {
    pub selected: usize,
}

impl Menu {
    pub fn act<T: Clone>(&mut self, action: Action, items: &[Item<T>]) -> Option<Outcome<T>> {
        let last = items.len().checked_sub(1)?;
        let current = self.selected.min(last);
        self.selected = match action {
            Action::Go(Direction::Up) => current.checked_sub(1).unwrap_or(last),
            Action::Go(Direction::Down) => (current + 1) % items.len(),
            Action::Rewind => current.saturating_sub(10),
            Action::Forward => (current + 10).min(last),
            Action::Pick(index) | Action::PickBack(index) => index.min(last),
            _ => current,
        };
        let Item { id, adjustable, .. } = &items[self.selected];
        match (action, adjustable) {
            (Action::Select | Action::Pick(_), false) => Some(Outcome::Chosen(id.clone())),
            (Action::Select | Action::Pick(_) | Action::Go(Direction::Right), true) => {
                Some(Outcome::Adjusted(id.clone(), true))
            }
            (Action::PickBack(_) | Action::Go(Direction::Left), true) => Some(Outcome::Adjusted(id.clone(), false)),
            _ => None,
        }
    }

    pub fn draw<T>(&self, canvas: &mut Canvas, area: Rect, items: &[Item<T>]) {
        self.draw_part(canvas, area, items, 0..items.len());
    }

    /// Draws some of the items, scrolled so that the selected one shows.
    pub fn draw_part<T>(&self, canvas: &mut Canvas, area: Rect, items: &[Item<T>], part: std::ops::Range<usize>) {
        let selected = self.selected.min(items.len().saturating_sub(1));
        let hidden =
            if part.contains(&selected) { (selected + 1 - part.start).saturating_sub(area.height.into()) } else { 0 };
        for (offset, index) in (0..area.height).zip(part.skip(hidden)) {
            let item = &items[index];
            let line = row(area, offset);
            let theme = canvas.theme;
            let (style, detail_style) =
                if index == selected { (theme.bright, theme.bright) } else { (theme.text, theme.dim) };
            canvas.fill(line, " ", style);
            canvas.hotspot(line, Action::Pick(index));
            let rest = canvas.text(line, if index == selected { "▸ " } else { "  " }, style);
            let rest = if item.adjustable {
                let rest = canvas.right(rest, &format!("◂ {} ▸ ", item.detail), style);
                canvas.hotspot(Rect { x: rest.right(), width: 3, ..rest }, Action::PickBack(index));
                rest
            } else {
                canvas.right(rest, &format!("{} ", item.detail), detail_style)
            };
            canvas.text(rest, &item.label, style);
        }
    }
}

/// A menu whose items come and go. The selection stays with its item, so that Enter does what the player saw.
pub(crate) struct LiveMenu<T> {
    pub menu: Menu,
    anchor: Option<T>,
}

impl<T> Default for LiveMenu<T> {
    fn default() -> Self {
        LiveMenu { menu: Menu::default(), anchor: None }
    }
}

impl<T: Clone + PartialEq> LiveMenu<T> {
    /// Call it whenever the items may have changed.
    pub fn follow(&mut self, items: &[Item<T>]) {
        let is_anchor = |item: &Item<T>| Some(&item.id) == self.anchor.as_ref();
        let unmoved = items.get(self.menu.selected).is_some_and(is_anchor).then_some(self.menu.selected);
        let place = unmoved.or_else(|| items.iter().position(is_anchor));
        self.select(place.unwrap_or(self.menu.selected), items);
    }

    /// The item that was selected, if it has gone.
    pub fn lost(&self, items: &[Item<T>]) -> Option<&T> {
        self.anchor.as_ref().filter(|&anchor| items.iter().all(|item| item.id != *anchor))
    }

    pub fn select(&mut self, place: usize, items: &[Item<T>]) {
        self.menu.selected = place.min(items.len().saturating_sub(1));
        self.anchor = items.get(self.menu.selected).map(|item| item.id.clone());
    }

    pub fn act(&mut self, action: Action, items: &[Item<T>]) -> Option<Outcome<T>> {
        self.follow(items);
        let outcome = self.menu.act(action, items);
        self.select(self.menu.selected, items);
        outcome
    }
}
