//! Does work in parallel, and takes its results in order.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result};

use crate::os::{Cancel, Platform, Worker, lock};

pub struct Pool {
    pub cancel: Cancel,
    workers: Vec<Mutex<Box<dyn Worker>>>,
    /// The calling thread is the first worker, so a run of one case starts no thread.
    threads: OnceLock<rayon::ThreadPool>,
}

type Work<'a> = dyn Fn(&mut dyn Worker, usize) -> ControlFlow<()> + Sync + 'a;
type Accept<'a, T> = dyn FnMut(&mut dyn Worker, usize, T) -> Result<ControlFlow<()>> + Send + 'a;

/// Results that wait for earlier ones. The worker that finishes the next result in order also
/// accepts it, so no thread has to be woken.
struct Queue<'a, T> {
    /// From `due` on, with a gap for each item that is still being worked on.
    waiting: VecDeque<Option<Result<T>>>,
    due: usize,
    accept: &'a mut Accept<'a, T>,
    end: Option<Result<()>>,
}

impl Pool {
    pub fn new(
        platform: &dyn Platform,
        folder: &Path,
        jobs: usize,
        cancel: &Cancel,
    ) -> Result<Self> {
        let workers = (0..jobs).map(|number| platform.worker(folder, number).map(Mutex::new));
        Ok(Self {
            cancel: cancel.clone(),
            workers: workers.collect::<Result<_>>()?,
            threads: OnceLock::new(),
        })
    }

    /// For work that must have the machine to itself.
    pub fn alone<T>(&self, work: impl FnOnce(&mut dyn Worker) -> T) -> T {
        work(&mut **lock(&self.workers[0]))
    }

    /// Does `work` for `0..count` in parallel, and hands the results to `accept` in order as they
    /// come. After a break or an error, no later item is started or accepted.
    pub fn in_order<T: Send>(
        &self,
        count: usize,
        work: impl Fn(&mut dyn Worker, usize) -> Result<T> + Sync,
        mut accept: impl FnMut(usize, T) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        self.in_order_with_worker(count, work, |_, index, result| Ok(accept(index, result)))
    }

    /// As [`Self::in_order`], and lends `accept` a worker that has nothing else to do.
    pub(super) fn in_order_with_worker<T: Send>(
        &self,
        count: usize,
        work: impl Fn(&mut dyn Worker, usize) -> Result<T> + Sync,
        mut accept: impl FnMut(&mut dyn Worker, usize, T) -> Result<ControlFlow<()>> + Send,
    ) -> Result<()> {
        let queue = Mutex::new(Queue {
            waiting: VecDeque::new(),
            due: 0,
            accept: &mut accept,
            end: None,
        });
        self.share_out(count, &|worker, index| {
            let result = self.cancel.check().and_then(|()| work(worker, index));
            lock(&queue).add(worker, index, result)
        })?;
        lock(&queue).end.take().unwrap_or(Ok(()))
    }

    /// Gives each of `0..count` to a worker, until the work on any item breaks.
    fn share_out(&self, count: usize, work: &Work) -> Result<()> {
        let next = AtomicUsize::new(0);
        let serve = |worker: &Mutex<Box<dyn Worker>>| {
            let worker = &mut **lock(worker);
            while let Some(index) = Some(next.fetch_add(1, Relaxed)).filter(|&index| index < count)
            {
                if work(worker, index).is_break() {
                    next.fetch_max(count, Relaxed);
                }
            }
        };
        match &self.workers[1..self.workers.len().min(count.max(1))] {
            [] => serve(&self.workers[0]),
            others => self.threads()?.in_place_scope(|scope| {
                (others.iter()).for_each(|worker| scope.spawn(|_| serve(worker)));
                serve(&self.workers[0]);
            }),
        }
        Ok(())
    }

    /// As [`Self::in_order`], gathering every result.
    pub fn map<'i, I: Sync, T: Send>(
        &self,
        items: &'i [I],
        work: impl Fn(&mut dyn Worker, &'i I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut results = Vec::with_capacity(items.len());
        let gather = |_, result| {
            results.push(result);
            ControlFlow::Continue(())
        };
        self.in_order(
            items.len(),
            |worker, index| work(worker, &items[index]),
            gather,
        )?;
        Ok(results)
    }

    fn threads(&self) -> Result<&rayon::ThreadPool> {
        if let Some(threads) = self.threads.get() {
            return Ok(threads);
        }
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.workers.len() - 1);
        let threads = threads
            .build()
            .context("cannot start a thread for each job")?;
        Ok(self.threads.get_or_init(|| threads))
    }
}

impl<T> Queue<'_, T> {
    /// Breaks when no later item is wanted.
    fn add(&mut self, worker: &mut dyn Worker, index: usize, result: Result<T>) -> ControlFlow<()> {
        if self.end.is_some() {
            return ControlFlow::Break(());
        }
        let (place, has_failed) = (index - self.due, result.is_err());
        (self.waiting).resize_with(self.waiting.len().max(place + 1), || None);
        self.waiting[place] = Some(result);
        while let Some(result) = self.waiting.front_mut().and_then(Option::take) {
            self.waiting.pop_front();
            match result.and_then(|item| (self.accept)(worker, self.due, item)) {
                Ok(ControlFlow::Continue(())) => self.due += 1,
                end => {
                    self.end = Some(end.map(drop));
                    return ControlFlow::Break(());
                }
            }
        }
        match has_failed {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}
