//! The types of generated signatures, laid out as o32 says (System V ABI, MIPS supplement, "Data Representation").

use crate::number::Scalar;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    Array(Box<Type>, u32),
    Structure(Vec<Type>),
    /// Only a union's first member is ever given a value. The other members change its size and alignment.
    Union(Vec<Type>),
}

pub const CHAR: Type = Type::Scalar(Scalar::Char);
pub const UNSIGNED_CHAR: Type = Type::Scalar(Scalar::UnsignedChar);
pub const SHORT: Type = Type::Scalar(Scalar::Short);
pub const UNSIGNED_SHORT: Type = Type::Scalar(Scalar::UnsignedShort);
pub const INT: Type = Type::Scalar(Scalar::Int);
pub const UNSIGNED: Type = Type::Scalar(Scalar::Unsigned);
pub const LONG_LONG: Type = Type::Scalar(Scalar::LongLong);
pub const UNSIGNED_LONG_LONG: Type = Type::Scalar(Scalar::UnsignedLongLong);
pub const FLOAT: Type = Type::Scalar(Scalar::Float);
pub const DOUBLE: Type = Type::Scalar(Scalar::Double);

pub fn array(element: Type, length: u32) -> Type {
    Type::Array(Box::new(element), length)
}

pub fn structure<const N: usize>(members: [Type; N]) -> Type {
    Type::Structure(members.to_vec())
}

pub fn union<const N: usize>(members: [Type; N]) -> Type {
    Type::Union(members.to_vec())
}

impl Type {
    pub fn align(&self) -> u32 {
        match self {
            Self::Scalar(ty) => ty.size(),
            Self::Array(element, _) => element.align(),
            Self::Structure(members) | Self::Union(members) => members.iter().map(Self::align).max().unwrap_or(1),
        }
    }

    pub fn size(&self) -> u32 {
        let unpadded = match self {
            Self::Scalar(ty) => ty.size(),
            Self::Array(element, length) => element.size() * length,
            Self::Structure(members) => {
                members.iter().fold(0_u32, |end, member| end.next_multiple_of(member.align()) + member.size())
            }
            Self::Union(members) => members.iter().map(Self::size).max().unwrap_or(0),
        };
        unpadded.next_multiple_of(self.align())
    }

    /// Returns the path, offset and type of each scalar in the type.
    pub fn leaves(&self) -> Vec<(String, u32, Scalar)> {
        let mut leaves = Vec::new();
        let mut add = |step: String, start: u32, part: &Self| {
            leaves.extend(part.leaves().into_iter().map(|(path, at, ty)| (format!("{step}{path}"), start + at, ty)));
        };
        match self {
            Self::Scalar(ty) => return vec![(String::new(), 0, *ty)],
            Self::Array(element, length) => {
                (0..*length).for_each(|index| add(format!("[{index}]"), index * element.size(), element));
            }
            Self::Structure(members) => {
                let mut end = 0_u32;
                for (number, member) in (1..).zip(members) {
                    let start = end.next_multiple_of(member.align());
                    add(format!(".m{number}"), start, member);
                    end = start + member.size();
                }
            }
            Self::Union(members) => add(".m1".to_owned(), 0, &members[0]),
        }
        leaves
    }

    /// Returns an initialiser, with all its braces, that takes its constants from `values`.
    pub fn initialiser(&self, values: &mut impl Iterator<Item = String>) -> String {
        let parts: Vec<_> = match self {
            Self::Scalar(_) => return values.next().unwrap_or_default(),
            Self::Array(element, length) => (0..*length).map(|_| element.initialiser(values)).collect(),
            Self::Structure(members) => members.iter().map(|member| member.initialiser(values)).collect(),
            Self::Union(members) => vec![members[0].initialiser(values)],
        };
        format!("{{{}}}", parts.join(", "))
    }
}
