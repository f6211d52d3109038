// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";
import {Ownable2Step} from "@openzeppelin/contracts/access/Ownable2Step.sol";
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC20Capped} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Capped.sol";

/// The hive's reward: 18 decimals, at most 1,000,000,000 tokens, minted by its owner.
contract RewardToken is ERC20Capped, Ownable2Step {
    error RenounceDisabled();

    constructor(string memory name_, string memory symbol_, address owner_)
        ERC20(name_, symbol_)
        ERC20Capped(1_000_000_000e18)
        Ownable(owner_)
    {}

    function mint(address to, uint256 amount) external onlyOwner {
        _mint(to, amount);
    }

    /// Without an owner, rewards that are owed could never be paid.
    function renounceOwnership() public pure override {
        revert RenounceDisabled();
    }
}
