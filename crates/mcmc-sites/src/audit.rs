//! Auditing site kernels and rules against their law.

use mcmc_kernels::{Audit, Branches, Fault, Kernel, SiteGibbs, SiteKernel, Value, accept};

use crate::checks::check_rule;
use crate::law::variety;
use crate::one_lane::OneLane;
use crate::{Field, Law, Model, Rule, Scan, SiteState, SitesError};

/// Audits Gibbs updates straight from the law, as [`SiteSampler::gibbs`](crate::SiteSampler::gibbs) runs them.
///
/// # Errors
/// As [`audit_kernel`].
pub fn audit_gibbs(law: &(impl Law + Sync), scan: Scan) -> Result<Audit, SitesError> {
    audit_kernel(law, || Ok(SiteGibbs(Field::new(law)?)), scan)
}

/// Audits a site kernel. A step is one site for a random scan, and otherwise one sweep. The states
/// are those of [`Field::states`], in that order.
///
/// The kernel is made only once the instance is known to be small enough.
///
/// # Errors
/// Fails if there are too many states, or the kernel faults or leaves them.
pub fn audit_kernel<K>(
    law: &(impl Law + ?Sized),
    kernel: impl FnOnce() -> Result<K, SitesError>,
    scan: Scan,
) -> Result<Audit, SitesError>
where
    K: SiteKernel<Branches, State: SiteState> + Send + Sync,
{
    let states = Field::states(law)?;
    Ok(Audit::new(&*scan.kernel(Uncached(kernel()?), law.sites()), &Field::new(law)?, &states)?)
}

/// Audits a kernel whose step is a whole sweep.
///
/// # Errors
/// As [`audit_kernel`], or if a step has too many branches.
pub fn audit_sweep<K>(
    law: &(impl Law + ?Sized),
    kernel: impl FnOnce() -> Result<K, SitesError>,
) -> Result<Audit, SitesError>
where
    K: Kernel<Branches, State: SiteState>,
{
    let states = Field::states(law)?;
    Ok(Audit::new(&Uncached(kernel()?), &Field::new(law)?, &states)?)
}

/// Audits a rule on one lane, as [`SiteSampler::with_rule`](crate::SiteSampler::with_rule) runs it.
///
/// # Errors
/// As [`audit_kernel`].
pub fn audit_rule(
    model: &(impl Model + ?Sized),
    rule: impl Rule,
    scan: Scan,
) -> Result<Audit, SitesError> {
    check_rule(model, &rule)?;
    let (Some(log_weight), Scan::Auto) = (model.variety_log_weight(), scan) else {
        return audit_kernel(model, || OneLane::unaided(model, rule), scan);
    };
    let (states, sites) = (Field::states(model)?, model.sites());
    let members =
        |class| (0..sites.vertices()).filter(|&site| sites.class_of(site) == class).collect();
    let kernel = ClassProposals {
        kernel: OneLane::new(model, rule)?,
        classes: (0..sites.classes()).map(members).collect(),
        log_weight,
    };
    Ok(Audit::new(&kernel, &Field::new(model)?, &states)?)
}

/// Builds a kernel's caches afresh for each update, so that states are plain values.
struct Uncached<K>(K);

impl<K: SiteKernel<Branches, State: SiteState>> SiteKernel<Branches> for Uncached<K> {
    type State = Vec<Value>;

    fn sites(&self) -> usize {
        self.0.sites()
    }

    fn update(
        &self,
        values: &mut Vec<Value>,
        site: usize,
        rng: &mut Branches,
    ) -> Result<(), Fault> {
        with_caches(values, |state| self.0.update(state, site, rng))
    }
}

impl<K: Kernel<Branches, State: SiteState>> Kernel<Branches> for Uncached<K> {
    type State = Vec<Value>;

    fn step(&self, values: &mut Vec<Value>, rng: &mut Branches) -> Result<(), Fault> {
        with_caches(values, |state| self.0.step(state, rng))
    }

    fn parts(&self) -> usize {
        self.0.parts()
    }

    fn step_part(
        &self,
        part: usize,
        values: &mut Vec<Value>,
        rng: &mut Branches,
    ) -> Result<(), Fault> {
        with_caches(values, |state| self.0.step_part(part, state, rng))
    }
}

fn with_caches<S: SiteState>(
    values: &mut [Value],
    change: impl FnOnce(&mut S) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut state = S::from(values.to_vec());
    change(&mut state)?;
    values.copy_from_slice(state.as_ref());
    Ok(())
}

/// The plain twin of the packed sweep under a weight on variety: each class's update is a proposal.
struct ClassProposals<K> {
    kernel: K,
    classes: Vec<Vec<usize>>,
    log_weight: fn(usize) -> f64,
}

impl<K: SiteKernel<Branches, State = Vec<Value>>> Kernel<Branches> for ClassProposals<K> {
    type State = Vec<Value>;

    fn step(&self, state: &mut Vec<Value>, rng: &mut Branches) -> Result<(), Fault> {
        (0..self.parts()).try_for_each(|class| self.step_part(class, state, rng))
    }

    fn parts(&self) -> usize {
        self.classes.len()
    }

    fn step_part(
        &self,
        class: usize,
        state: &mut Vec<Value>,
        rng: &mut Branches,
    ) -> Result<(), Fault> {
        let mut proposed = state.clone();
        self.classes[class]
            .iter()
            .try_for_each(|&site| self.kernel.update(&mut proposed, site, rng))?;
        let [old, new] =
            [&*state, &proposed].map(|values| (self.log_weight)(variety(values.iter().copied())));
        if accept(new - old, rng)? {
            *state = proposed;
        }
        Ok(())
    }
}
