//! Kinds as the checker sees them, with parts that are not known yet.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::tree::{Form, Kind, Parts, Span};

/// The most parts that one kind may have, and how deep they may nest.
pub const MAX_PARTS: usize = 200;
pub const MAX_DEPTH: usize = 16;
/// After this many passes every open hole is taken to be a number.
const MAX_PASSES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Number,
    Bool,
    Label,
    Tuple(Rc<[Ty]>),
    /// With the names of its parts, ascending.
    Record(Arc<[String]>, Rc<[Ty]>),
    /// The kinds of its keys and values.
    Map(Rc<[Ty]>),
    /// An unrolled argument: the function that rolls it, and the kinds of the variables that it reads.
    Die(usize, Rc<[Ty]>),
    List(Rc<Ty>),
    Bag(Rc<Ty>),
    Nothing,
    /// Of what never finishes, such as `return`.
    Never,
    /// To be filled by a later use.
    Hole(usize),
    /// After an error, or worked out from a hole. Fits everything.
    Unknown,
}

impl Ty {
    pub fn list(self) -> Ty {
        Ty::List(Rc::new(self))
    }

    pub fn bag(self) -> Ty {
        Ty::Bag(Rc::new(self))
    }

    /// Whether nothing is known of it, so that no complaint can be made.
    pub fn is_open(&self) -> bool {
        matches!(self, Ty::Hole(_) | Ty::Unknown)
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self, Ty::Number | Ty::Bool) || self.is_open()
    }

    /// The same sort of thing with other kinds inside it.
    pub fn with_children(&self, children: Rc<[Ty]>) -> Ty {
        match self {
            Ty::Tuple(_) => Ty::Tuple(children),
            Ty::Record(names, _) => Ty::Record(names.clone(), children),
            Ty::Map(_) => Ty::Map(children),
            Ty::Die(function, _) => Ty::Die(*function, children),
            Ty::List(_) => children[0].clone().list(),
            Ty::Bag(_) => children[0].clone().bag(),
            _ => self.clone(),
        }
    }

    /// What arithmetic gives, if this is a tuple or record of numbers.
    pub fn as_vector(&self) -> Option<Ty> {
        let (Ty::Tuple(parts) | Ty::Record(_, parts)) = self else { return None };
        let part = |part: &Ty| if part.is_numeric() { Some(Ty::Number) } else { part.as_vector() };
        Some(self.with_children(parts.iter().map(part).collect::<Option<_>>()?))
    }

    pub fn kind(&self) -> Kind {
        let parts = || self.children().iter().map(Ty::kind).collect::<Vec<_>>();
        match self {
            Ty::Number | Ty::Hole(_) | Ty::Unknown => Kind::Number,
            Ty::Bool => Kind::Bool,
            Ty::Label => Kind::Label,
            Ty::Tuple(_) | Ty::Die(..) => Kind::tuple(parts()),
            Ty::Record(names, _) => {
                Kind::Tuple(Parts { kinds: parts(), form: Form::Record(names.clone()) })
            }
            Ty::Map(_) => Kind::Tuple(Parts {
                kinds: parts().iter().map(Kind::as_list_of).collect(),
                form: Form::Map,
            }),
            Ty::List(item) => Kind::List(Box::new(item.kind())),
            Ty::Bag(item) => Kind::Bag(Box::new(item.kind())),
            Ty::Nothing | Ty::Never => Kind::Nothing,
        }
    }

    pub fn children(&self) -> &[Ty] {
        match self {
            Ty::Tuple(parts) | Ty::Record(_, parts) | Ty::Map(parts) | Ty::Die(_, parts) => parts,
            Ty::List(item) | Ty::Bag(item) => std::slice::from_ref(item),
            _ => &[],
        }
    }

    pub fn parts(&self) -> usize {
        1 + self.children().iter().map(Ty::parts).sum::<usize>()
    }

    pub fn is_too_large(&self) -> bool {
        self.parts() > MAX_PARTS || self.depth() > MAX_DEPTH
    }

    fn depth(&self) -> usize {
        1 + self.children().iter().map(Ty::depth).max().unwrap_or(0)
    }

    fn contains(&self, part: &Ty) -> bool {
        self == part || self.children().iter().any(|child| child.contains(part))
    }

    fn noun(&self, plural: bool) -> String {
        let (noun, rest) = match self {
            Ty::Number => ("number", String::new()),
            Ty::Bool => ("bool", String::new()),
            Ty::Label => ("label", String::new()),
            Ty::Tuple(parts) => {
                let parts: Vec<String> = parts.iter().map(|part| part.noun(false)).collect();
                ("tuple", format!(" ({})", parts.join(", ")))
            }
            Ty::Record(names, parts) => {
                let parts: Vec<_> =
                    names.iter().zip(parts.iter().map(|part| part.noun(false))).collect();
                ("record", format!(" ({})", oddsmith_core::pairs(&parts)))
            }
            Ty::Map(pair) => {
                ("map", format!(" from {} to {}", pair[0].noun(true), pair[1].noun(true)))
            }
            Ty::Die(..) => ("roll", String::new()),
            Ty::List(item) => ("list", format!(" of {}", item.noun(true))),
            Ty::Bag(item) => ("bag", format!(" of {}", item.noun(true))),
            Ty::Nothing | Ty::Never | Ty::Hole(_) | Ty::Unknown => ("value", String::new()),
        };
        format!("{noun}{}{rest}", if plural { "s" } else { "" })
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Nothing | Ty::Never => f.write_str("no value"),
            _ => write!(f, "a {}", self.noun(false)),
        }
    }
}

impl From<&Kind> for Ty {
    fn from(kind: &Kind) -> Ty {
        match kind {
            Kind::Number => Ty::Number,
            Kind::Bool => Ty::Bool,
            Kind::Label => Ty::Label,
            Kind::Tuple(parts) => match &parts.form {
                Form::Plain => Ty::Tuple(parts.iter().map(Ty::from).collect()),
                Form::Record(names) => {
                    Ty::Record(names.clone(), parts.iter().map(Ty::from).collect())
                }
                Form::Map => Ty::Map(parts.iter().map(|list| Ty::from(list.item())).collect()),
            },
            Kind::List(item) => Ty::from(&**item).list(),
            Kind::Bag(item) => Ty::from(&**item).bag(),
            Kind::Nothing => Ty::Nothing,
        }
    }
}

/// What the passes so far have learnt about the holes.
#[derive(Default)]
pub struct Holes {
    /// A hole is known by its place and the argument kinds of the function around it.
    ids: HashMap<(Span, Rc<[Ty]>), usize>,
    fillings: Vec<Option<Ty>>,
    passes: usize,
    met_open: bool,
    filled_any: bool,
}

impl Holes {
    pub fn at(&mut self, span: Span, arguments: Rc<[Ty]>) -> Ty {
        let id = *self.ids.entry((span, arguments)).or_insert_with(|| {
            self.fillings.push((self.passes >= MAX_PASSES).then_some(Ty::Number));
            self.fillings.len() - 1
        });
        let ty = self.resolve(&Ty::Hole(id));
        self.met_open |= has_hole(&ty);
        ty
    }

    /// Whether the pass knew every kind. Holes that no use fills become numbers.
    pub fn finish_pass(&mut self) -> bool {
        self.passes += 1;
        if !std::mem::take(&mut self.filled_any) || self.passes >= MAX_PASSES {
            for filling in &mut self.fillings {
                filling.get_or_insert(Ty::Number);
            }
        }
        !std::mem::take(&mut self.met_open)
    }

    /// `ty` with what is known filled in. It is cut off just past the limit on a kind's size.
    pub fn resolve(&self, ty: &Ty) -> Ty {
        if has_hole(ty) { self.resolve_within(ty, &mut (MAX_PARTS + 1)) } else { ty.clone() }
    }

    fn resolve_within<'a>(&'a self, mut ty: &'a Ty, room: &mut usize) -> Ty {
        while let Ty::Hole(id) = ty
            && let Some(filling) = &self.fillings[*id]
        {
            ty = filling;
        }
        let Some(left) = room.checked_sub(1) else { return Ty::Unknown };
        *room = left;
        ty.with_children(
            ty.children().iter().map(|child| self.resolve_within(child, room)).collect(),
        )
    }

    /// Whether the two can be one kind; fills holes to make them so.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        match (self.resolve(a), self.resolve(b)) {
            (a, b) if a == b => true,
            (Ty::Unknown, _) | (_, Ty::Unknown) => true,
            // The later hole points at the earlier, which keeps chains of them short.
            (Ty::Hole(a), Ty::Hole(b)) => self.fill(a.max(b), Ty::Hole(a.min(b))),
            (Ty::Hole(id), other) | (other, Ty::Hole(id)) => self.fill(id, other),
            (a, b) if a.is_too_large() || b.is_too_large() => false,
            (a, b) => {
                let (these, those) = (a.children(), b.children());
                these.len() == those.len()
                    && a.with_children(those.into()) == b
                    && these.iter().zip(those).all(|(a, b)| self.unify(a, b))
            }
        }
    }

    fn fill(&mut self, id: usize, filling: Ty) -> bool {
        if filling.contains(&Ty::Hole(id)) {
            return false;
        }
        if !filling.contains(&Ty::Unknown) {
            self.fillings[id] = Some(filling);
            self.filled_any = true;
        }
        true
    }
}

fn has_hole(ty: &Ty) -> bool {
    matches!(ty, Ty::Hole(_)) || ty.children().iter().any(has_hole)
}
